"""The batch loop that the matrix decoders share."""

cimport numpy as cnp
from libc.math cimport INFINITY
from libc.string cimport memset

from ._core cimport (
    HEADS,
    INTERRUPTED,
    NO_MEMORY,
    OK,
    UNSETTLED,
    Failure,
    count_threads,
    reserve,
    run,
    should_stop,
)
from ._masks cimport Tiers, widen
from ._scores cimport Batch, raise_failure, read_batch, sentence_of

import numpy as np

from ._tensors import like

cnp.import_array()

cdef object ndarray = np.ndarray

cdef struct Job:
    Batch batch
    Decoder decoder
    int64_t* heads


cdef bint fixes_a_head(const Sentence* sentence) noexcept nogil:
    cdef int word
    for word in range(1, sentence.n_words + 1 if sentence.fixed else 0):
        if sentence.fixed[word] >= 0:
            return True
    return False


cdef int decode_sentence(
    Decoder decoder, const Sentence* sentence, Workspace* workspace, int64_t* heads
) noexcept nogil:
    """Write heads[0..n_words].

    Scores are decoded in place and in their own precision. Whatever is unusual, be it a fixed arc,
    a bad score or a tree that needs a huge one, goes through a checked float64 copy instead.
    """
    cdef int word, status = UNSETTLED, n_words = sentence.n_words
    cdef int32_t* column = <int32_t*>reserve(workspace, HEADS, n_words * sizeof(int32_t))
    cdef Sentence wide
    cdef Tiers tiers
    heads[0] = 0
    if not n_words:
        return OK
    if not column:
        return NO_MEMORY
    if not fixes_a_head(sentence):
        status = decoder(sentence, 2.0**32 if sentence.is_double else 2.0**16, workspace, column)
    if status != OK and status != NO_MEMORY and status != INTERRUPTED:
        status = widen(sentence, workspace, 0, &wide, &tiers)
        if status == OK:
            status = decoder(&wide, INFINITY, workspace, column)
    if status == OK:
        for word in range(n_words):
            heads[word + 1] = column[word]
    return status


cdef int decode_task(void* context, Py_ssize_t index, Workspace* workspace) noexcept nogil:
    cdef Job* job = <Job*>context
    cdef Sentence sentence = sentence_of(&job.batch, index)
    cdef int n_words = sentence.n_words, width = job.batch.first.n_words
    cdef int64_t* heads = job.heads + index * (width + 1)
    if should_stop(&workspace.pulse, 64 + 8 * n_words * n_words):
        return INTERRUPTED
    if n_words < width:
        memset(heads + n_words + 1, 0, (width - n_words) * sizeof(int64_t))
    return decode_sentence(job.decoder, &sentence, workspace, heads)


cdef object decode_batch(
    Decoder decoder, str kind, scores, lengths, single_root, fixed, threads, bint phrases
):
    cdef Job job
    cdef Failure failure
    cdef int n_threads = count_threads(threads)
    _arrays = read_batch(&job.batch, scores, lengths, single_root, fixed, phrases)
    cdef cnp.npy_intp[2] shape = [job.batch.n_sentences, job.batch.first.n_words + 1]
    heads = cnp.PyArray_SimpleNew(
        1 + job.batch.batched, &shape[not job.batch.batched], cnp.NPY_INT64
    )
    job.decoder = decoder
    job.heads = <int64_t*>cnp.PyArray_DATA(<cnp.ndarray>heads)
    if run(decode_task, &job, job.batch.n_sentences, n_threads, &failure) != OK:
        raise_failure(&job.batch, &failure, kind)
    return heads if type(scores) is ndarray else like(heads, scores)
