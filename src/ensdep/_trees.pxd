from libc.stdint cimport int32_t

cpdef enum:
    NO_ROOT = 1
    MANY_ROOTS = 2
    CYCLE = 4
    NON_PROJECTIVE = 8
    INCOMPLETE = 16

# `heads` is a HEAD column with values in -1..n_words. `scratch` holds 3 * (n_words + 1) entries.
cdef int shape_faults(const int32_t* heads, int n_words, int32_t* scratch) noexcept nogil
cdef int count_projective_roots(const int32_t* heads, int n_words, int32_t* scratch) noexcept nogil

# The ends of each position's phrase, ROOT's included. False unless every word has a head.
cdef bint find_plain_phrases(
    const int32_t* heads, int n_words, int32_t* first, int32_t* last
) noexcept nogil

cdef int check_offsets(offsets, Py_ssize_t n_words) except -1
cdef int check_heads(heads, offsets) except -1
cdef object contiguous(values, int dtype, int min_ndim, int max_ndim)
