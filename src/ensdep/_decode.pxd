from libc.stdint cimport int32_t, int64_t

from ._core cimport Workspace
from ._scores cimport Batch, Sentence


# Writes the HEAD column of a sentence with at least one word. A score that is not below `limit`
# gives BAD_SCORE, and a tree that rests on scores below -limit gives UNSETTLED.
ctypedef int (*Decoder)(
    const Sentence* sentence, double limit, Workspace* workspace, int32_t* heads
) noexcept nogil

# Consecutive sentences of a batch. A row of `heads` starts with -1 until it has been decoded.
cdef struct Chunk:
    const Batch* batch
    Py_ssize_t start
    int count
    int64_t* heads

cdef struct Method:
    Decoder decoder
    # May be NULL. Decodes what it can of a chunk, and leaves the rest and all errors to `decoder`.
    void (*together)(Chunk* chunk, Workspace* workspace) noexcept nogil
    bint phrases

cdef int decode_sentence(
    Decoder decoder, const Sentence* sentence, Workspace* workspace, int64_t* heads
) noexcept nogil

cdef object decode_batch(Method method, str kind, scores, lengths, single_root, fixed, threads)


cdef inline double limit_for(const Sentence* sentence) noexcept nogil:
    """Sums past this magnitude keep too little of ordinary scores."""
    return 4294967296.0 if sentence.is_double else 8192.0


cdef inline void write_heads(int64_t* heads, const int32_t* column, int n_words) noexcept nogil:
    cdef int word
    heads[0] = 0
    for word in range(n_words):
        heads[word + 1] = column[word]


cdef inline void set_heads(
    Chunk* chunk, Py_ssize_t member, const int32_t* column, int n_words
) noexcept nogil:
    write_heads(chunk.heads + member * (chunk.batch.first.n_words + 1), column, n_words)
