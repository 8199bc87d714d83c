from libc.stdint cimport int64_t

from ._core cimport Workspace
from ._scores cimport Sentence


# `sentence` comes from `widen`. Writes up to k rows of n_words + 1 heads, and their number.
cdef int rank_trees(
    const Sentence* sentence, int k, Workspace* workspace, int64_t* trees, int* n_trees
) noexcept nogil
