from libc.stdint cimport int32_t, int64_t, uint8_t

from ._ballots cimport Ballot
from ._core cimport Workspace

cdef enum:
    MAX_COMPARED = 32  # parsers; the work is quadratic in their number

# For the sentences between `bounds`, write each word's best head at its place in `heads`, and to
# `clear` whether all of a sentence's are beyond doubt. No word's votes outweigh `most_weight`.
cdef int find_winners(
    const Ballot* corpus, double most_weight, const int64_t* bounds, int n_sentences,
    Workspace* workspace, int32_t* heads, uint8_t* clear,
) noexcept nogil
