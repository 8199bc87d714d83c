from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int64_t

from ._core cimport Failure


# One score matrix with contiguous rows. `fixed` is indexed like its rows, or is NULL.
cdef struct Sentence:
    const void* scores
    ptrdiff_t stride
    int n_words
    bint is_double
    bint single_root
    bint phrases  # scores[begin, end] instead of scores[dependent, head]
    const int64_t* fixed

# Checked arguments. `first` describes sentence 0 at its padded length.
cdef struct Batch:
    Sentence first
    Py_ssize_t n_sentences
    ptrdiff_t step  # in bytes
    const int64_t* lengths
    bint batched

cdef object read_batch(Batch* batch, scores, lengths, single_root, fixed, bint phrases)
cdef int raise_failure(const Batch* batch, const Failure* failure, str kind) except -1


cdef inline Sentence sentence_of(const Batch* batch, Py_ssize_t index) noexcept nogil:
    cdef Sentence sentence = batch.first
    sentence.scores = <const char*>sentence.scores + index * batch.step
    if sentence.fixed:
        sentence.fixed += index * (sentence.n_words + 1)
    if batch.lengths:
        sentence.n_words = <int>batch.lengths[index]
    return sentence


cdef inline double score_at(const Sentence* sentence, int row, int column) noexcept nogil:
    if sentence.is_double:
        return (<const double*>sentence.scores)[row * sentence.stride + column]
    return (<const float*>sentence.scores)[row * sentence.stride + column]
