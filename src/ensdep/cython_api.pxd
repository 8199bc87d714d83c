# ensdep's decoders for Cython callers. None of them needs the GIL.
#
# A score matrix is scores[dependent * row_stride + head], with ROOT at index 0. `heads` receives
# n_words + 1 entries, with 0 at position 0. Each thread needs a workspace of its own.

from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int64_t

cdef enum:
    OK = 0
    NO_TREE = 1
    BAD_SCORE = 2  # NaN or +inf on an arc
    BAD_ARGUMENT = 3  # a NULL pointer, or n_words outside 0 to ensdep.limits.MAX_WORDS
    NO_MEMORY = 4

# NULL if memory is short. No call allocates for sentences of up to `max_words`; longer ones make
# the workspace grow.
cdef void* workspace_new(int max_words) noexcept nogil
cdef void workspace_free(void* workspace) noexcept nogil

cdef int eisner_f32(
    void* workspace, const float* scores, ptrdiff_t row_stride, int n_words, int single_root,
    int64_t* heads,
) noexcept nogil
cdef int eisner_f64(
    void* workspace, const double* scores, ptrdiff_t row_stride, int n_words, int single_root,
    int64_t* heads,
) noexcept nogil
cdef int mst_f32(
    void* workspace, const float* scores, ptrdiff_t row_stride, int n_words, int single_root,
    int64_t* heads,
) noexcept nogil
cdef int mst_f64(
    void* workspace, const double* scores, ptrdiff_t row_stride, int n_words, int single_root,
    int64_t* heads,
) noexcept nogil
