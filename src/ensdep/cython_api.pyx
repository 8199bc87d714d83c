"""The compiled interface: cython_api.pxd for Cython, and include/ensdep.h for C and C++."""

from cpython.pycapsule cimport PyCapsule_New

from ._decoders._core cimport Workspace, new_workspace
from .ensemble.votes._votes cimport vote_sentence

from .limits import MAX_PARSERS, MAX_WORDS


cdef extern from "include/libensdep.h" nogil:
    void ensdep_workspace_free(void*)
    int ensdep_eisner_f32(void*, const float*, ptrdiff_t, int, int, int64_t*)
    int ensdep_mst_f32(void*, const float*, ptrdiff_t, int, int, int64_t*)
    int ensdep_dpst_tree_f32(void*, const float*, ptrdiff_t, int, int64_t*)
    int ensdep_sums_f32(void*, const float*, ptrdiff_t, int, int, int, double*, float*)
    int ensdep_eisner_f64(void*, const double*, ptrdiff_t, int, int, int64_t*)
    int ensdep_mst_f64(void*, const double*, ptrdiff_t, int, int, int64_t*)
    int ensdep_dpst_tree_f64(void*, const double*, ptrdiff_t, int, int64_t*)
    int ensdep_sums_f64(void*, const double*, ptrdiff_t, int, int, int, double*, double*)


cdef extern from "include/ensdep.h":
    ctypedef int (*decode_f32 "ensdep_decode_f32")(
        void*, const float*, ptrdiff_t, int, int, int64_t*
    ) noexcept nogil
    ctypedef int (*decode_f64 "ensdep_decode_f64")(
        void*, const double*, ptrdiff_t, int, int, int64_t*
    ) noexcept nogil

    ctypedef struct Table "ensdep_api":
        int version
        void* (*workspace_new)(int) noexcept nogil
        void (*workspace_free)(void*) noexcept nogil
        decode_f32 eisner_f32
        decode_f64 eisner_f64
        decode_f32 mst_f32
        decode_f64 mst_f64
        int (*vote)(
            void*, const int64_t*, ptrdiff_t, int, int, const double*, int, int, int, int64_t*
        ) noexcept nogil
        int (*dpst_f32)(void*, const float*, ptrdiff_t, int, int64_t*) noexcept nogil
        int (*dpst_f64)(void*, const double*, ptrdiff_t, int, int64_t*) noexcept nogil
        int (*marginals_f32)(
            void*, const float*, ptrdiff_t, int, int, int, double*, float*
        ) noexcept nogil
        int (*marginals_f64)(
            void*, const double*, ptrdiff_t, int, int, int, double*, double*
        ) noexcept nogil

    const int ENSDEP_API_VERSION
    const char* ENSDEP_CAPSULE_NAME


cdef int word_limit = MAX_WORDS, parser_limit = MAX_PARSERS


cdef void* workspace_new(int max_words) noexcept nogil:
    return new_workspace(max_words)


cdef void workspace_free(void* workspace) noexcept nogil:
    ensdep_workspace_free(workspace)


cdef int eisner_f32(
    void* workspace, const float* scores, ptrdiff_t row_stride, int n_words, int single_root,
    int64_t* heads,
) noexcept nogil:
    return ensdep_eisner_f32(workspace, scores, row_stride, n_words, single_root, heads)


cdef int eisner_f64(
    void* workspace, const double* scores, ptrdiff_t row_stride, int n_words, int single_root,
    int64_t* heads,
) noexcept nogil:
    return ensdep_eisner_f64(workspace, scores, row_stride, n_words, single_root, heads)


cdef int mst_f32(
    void* workspace, const float* scores, ptrdiff_t row_stride, int n_words, int single_root,
    int64_t* heads,
) noexcept nogil:
    return ensdep_mst_f32(workspace, scores, row_stride, n_words, single_root, heads)


cdef int mst_f64(
    void* workspace, const double* scores, ptrdiff_t row_stride, int n_words, int single_root,
    int64_t* heads,
) noexcept nogil:
    return ensdep_mst_f64(workspace, scores, row_stride, n_words, single_root, heads)


cdef int vote(
    void* workspace, const int64_t* votes, ptrdiff_t row_stride, int n_parsers, int n_words,
    const double* weights, int decoder, int ties, int single_root, int64_t* heads,
) noexcept nogil:
    if not (
        workspace and votes and heads
        and 1 <= n_parsers <= parser_limit and 0 <= n_words <= word_limit
        and AUTO <= decoder <= WORD and LEFTMOST <= ties <= PARSER
    ):
        return BAD_ARGUMENT
    return vote_sentence(
        <Workspace*>workspace, votes, row_stride, n_parsers, n_words, weights, decoder, ties,
        single_root, heads,
    )


cdef int dpst_f32(
    void* workspace, const float* span_scores, ptrdiff_t row_stride, int n_words, int64_t* heads
) noexcept nogil:
    return ensdep_dpst_tree_f32(workspace, span_scores, row_stride, n_words, heads)


cdef int dpst_f64(
    void* workspace, const double* span_scores, ptrdiff_t row_stride, int n_words, int64_t* heads
) noexcept nogil:
    return ensdep_dpst_tree_f64(workspace, span_scores, row_stride, n_words, heads)


cdef int marginals_f32(
    void* workspace, const float* scores, ptrdiff_t row_stride, int n_words, int projective,
    int single_root, double* log_partition, float* marginals,
) noexcept nogil:
    return ensdep_sums_f32(
        workspace, scores, row_stride, n_words, projective, single_root, log_partition, marginals
    )


cdef int marginals_f64(
    void* workspace, const double* scores, ptrdiff_t row_stride, int n_words, int projective,
    int single_root, double* log_partition, double* marginals,
) noexcept nogil:
    return ensdep_sums_f64(
        workspace, scores, row_stride, n_words, projective, single_root, log_partition, marginals
    )


cdef Table table = Table(
    ENSDEP_API_VERSION, workspace_new, workspace_free, eisner_f32, eisner_f64, mst_f32, mst_f64,
    vote, dpst_f32, dpst_f64, marginals_f32, marginals_f64,
)
_table = PyCapsule_New(&table, ENSDEP_CAPSULE_NAME, NULL)
