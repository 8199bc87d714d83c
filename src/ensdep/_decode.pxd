from libc.stdint cimport int32_t, int64_t

from ._core cimport Workspace
from ._scores cimport Sentence


# Writes the HEAD column of a sentence with at least one word. A score that is not below `limit`
# gives BAD_SCORE, and a tree that rests on one below -limit gives UNSETTLED.
ctypedef int (*Decoder)(
    const Sentence* sentence, double limit, Workspace* workspace, int32_t* heads
) noexcept nogil

cdef int decode_sentence(
    Decoder decoder, const Sentence* sentence, Workspace* workspace, int64_t* heads
) noexcept nogil

cdef object decode_batch(
    Decoder decoder, str kind, scores, lengths, single_root, fixed, threads, bint phrases
)
