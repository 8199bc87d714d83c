from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t


# libensdep. Its headers say what each name does.

cdef extern from "kernels/kernels.h" nogil:
    enum:
        OK "ENS_OK"
        NO_TREE "ENS_NO_TREE"
        BAD_SCORE "ENS_BAD_SCORE"
        BAD_HEAD "ENS_BAD_HEAD"
        NO_MEMORY "ENS_NO_MEMORY"
        INTERRUPTED "ENS_INTERRUPTED"
        FALL_BACK "ENS_FALL_BACK"
        MAX_LANES "ENS_MAX_LANES"
        MAX_LANE_WORDS "ENS_MAX_LANE_WORDS"
        UINT8 "ENS_UINT8"
        INT16 "ENS_INT16"
        FLOAT32 "ENS_FLOAT32"
        FLOAT64 "ENS_FLOAT64"
        LAYER_BLOCK "ENS_LAYER_BLOCK"
        MAX_CATEGORIES "ENS_MAX_CATEGORIES"

    ctypedef struct Cancellation "ens_cancellation":
        int64_t work
        int (*poll)(void*) noexcept nogil
        void* context

    ctypedef struct Group "ens_group":
        int n_sentences
        int n_words[MAX_LANES]
        int32_t* heads[MAX_LANES]

    ctypedef struct RealKernels "ens_real_kernels":
        int (*best_heads)(const void*, ptrdiff_t, int, double, int, int32_t*) noexcept nogil
        int (*eisner)(
            const void*, ptrdiff_t, int, int, double, void*, Cancellation*, int32_t*
        ) noexcept nogil
        int (*mst)(const void*, ptrdiff_t, int, int, void*, Cancellation*, int32_t*) noexcept nogil
        void (*best_labels)(const char*, ptrdiff_t, int, const void*, int, void*) noexcept nogil
        void (*raise_to)(void*, const void*, double, ptrdiff_t) noexcept nogil

    ctypedef struct LaneKernels "ens_lane_kernels":
        int n_lanes
        uint64_t (*eisner)(const void*, const Group*, void*) noexcept nogil
        uint64_t (*dpst)(const void*, double, const Group*, void*) noexcept nogil

    ctypedef struct Layer "ens_layer":
        const float** inputs
        const int32_t** categories
        const int32_t* bounds
        const float* weights
        const float* floors
        float* units
        ptrdiff_t n_inputs, n_categories, n_weights, n_blocks, input_step, unit_step

    ctypedef struct Kernels "ens_kernels":
        const char* name
        RealKernels real[2]
        LaneKernels lanes[4]
        void (*count_equal)(
            const int16_t*, const int16_t*, ptrdiff_t, int, uint16_t*
        ) noexcept nogil
        void (*histogram)(const uint16_t*, ptrdiff_t, int, int64_t*) noexcept nogil
        void (*apply_layer)(const Layer*, ptrdiff_t) noexcept nogil
        ptrdiff_t (*index_lines)(
            const uint8_t*, ptrdiff_t, uint32_t*, uint32_t*, uint32_t*, int*
        ) noexcept nogil
        int (*vote_chart[3])(void*, int, int32_t*) noexcept nogil

    bint should_stop "ens_should_stop"(Cancellation*, int64_t)
    void prefetch "ENS_PREFETCH"(const void*)
    ptrdiff_t padded "ens_padded"(int)
    size_t eisner_bytes "ens_eisner_bytes"(int, int)
    size_t mst_bytes "ens_mst_bytes"(int)
    size_t vote_chart_bytes "ens_vote_chart_bytes"(int, int)
    ptrdiff_t vote_row "ens_vote_row"(int, int)
    int vote_unit "ens_vote_unit"(int)
    int64_t vote_range "ens_vote_range"(int)
    size_t lanes_bytes "ens_lanes_bytes"(int)


cdef extern from "core.h" nogil:
    ctypedef enum Slot "ens_slot":
        CHART "ENS_CHART"
        MATRIX "ENS_MATRIX"
        HEADS "ENS_HEADS"
        INDEX "ENS_INDEX"

    ctypedef struct Workspace "ens_workspace":
        const Kernels* kernels
        Cancellation cancellation
        ptrdiff_t sentence
        int row, column

    void* reserve "ens_reserve"(Workspace*, Slot, size_t)

    ctypedef struct Sentence "ens_sentence":
        const void* scores
        ptrdiff_t stride
        int n_words
        bint is_double, single_root, phrases
        const int64_t* fixed

    ctypedef struct Batch "ens_batch":
        Sentence first
        ptrdiff_t n_sentences, step
        const int64_t* lengths
        bint batched

    Sentence sentence_of "ens_sentence_of"(const Batch*, ptrdiff_t)
    double score_at "ens_score_at"(const Sentence*, int row, int column)
    int useful_threads "ens_useful_threads"(const Batch*, int, double per_cell, double per_split)

    ctypedef struct Masks "ens_masks":
        int count
        double scale

    void lower_masks "ens_lower_masks"(double*, ptrdiff_t, int, double, double, Masks*)
    int widen "ens_widen"(const Sentence*, Workspace*, double slack, Sentence*, Masks*)

    int shape_faults "ens_shape_faults"(const int32_t*, int, int32_t*)
    bint has_crossing "ens_has_crossing"(const int32_t*, int, int32_t*)
    int count_projective_roots "ens_count_projective_roots"(const int32_t*, int, int32_t*)
    bint find_plain_phrases "ens_find_plain_phrases"(const int32_t*, int, int32_t*, int32_t*)

    ctypedef int (*Decoder "ens_decoder")(
        const Sentence*, double limit, Workspace*, int32_t*
    ) noexcept nogil
    int decode_mst "ens_decode_mst"(const Sentence*, double, Workspace*, int32_t*) noexcept
    int decode_eisner "ens_decode_eisner"(const Sentence*, double, Workspace*, int32_t*) noexcept
    int decode_dpst "ens_decode_dpst"(const Sentence*, double, Workspace*, int32_t*) noexcept
    int decode_sentence "ens_decode_sentence"(Decoder, const Sentence*, Workspace*, int64_t*)

    ctypedef enum Method "ens_method":
        MST_METHOD "ENS_MST"
        EISNER_METHOD "ENS_EISNER"
        DPST_METHOD "ENS_DPST"

    ctypedef struct Decoding "ens_decoding":
        Batch batch
        Method method
        bint allow_no_tree
        int64_t* heads

    ctypedef int (*Task "ens_task")(void* job, Py_ssize_t task, Workspace*) noexcept nogil


# runtime.pxi

# The first task that failed.
cdef struct Failure:
    int status
    Py_ssize_t task, sentence
    int row, column

cdef const Kernels* current_kernels() noexcept nogil
cdef void* new_workspace(int max_words) noexcept nogil
cdef int count_threads(threads) except -1
cdef int run_tasks(
    Task task, void* job, Py_ssize_t n_tasks, int threads, Failure* failure
) except -1


# dlpack.pxi, lengths.pxi, scores.pxi and batch.pxi

cdef object result_like(result, given)
cdef str place(const Batch* batch, Py_ssize_t index)
cdef object read_batch(Batch* batch, scores, lengths, single_root, fixed, bint phrases)
cdef int raise_failure(const Batch* batch, const Failure* failure, str kind, str name) except -1
cdef object decode_batch(
    Method method, scores, lengths, single_root, fixed, threads, bint allow_no_tree
)


# trees.pxi

cpdef enum:  # as in core.h
    NO_ROOT = 1
    MANY_ROOTS = 2
    CYCLE = 4
    NON_PROJECTIVE = 8
    INCOMPLETE = 16

cdef int check_offsets(offsets, Py_ssize_t n_words) except -1
cdef int check_heads(heads, offsets) except -1
cdef object contiguous(values, int dtype, int min_ndim, int max_ndim)
