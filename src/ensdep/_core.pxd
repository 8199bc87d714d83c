from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint64_t


cdef extern from "_simd/kernels.h" nogil:
    enum:
        OK "ENS_OK"
        NO_TREE "ENS_NO_TREE"
        BAD_SCORE "ENS_BAD_SCORE"
        BAD_HEAD "ENS_BAD_HEAD"
        NO_MEMORY "ENS_NO_MEMORY"
        INTERRUPTED "ENS_INTERRUPTED"
        UNSETTLED "ENS_UNSETTLED"
        MAX_LANES "ENS_MAX_LANES"
        MAX_LANE_WORDS "ENS_MAX_LANE_WORDS"
        UINT8 "ENS_UINT8"
        INT16 "ENS_INT16"
        FLOAT32 "ENS_FLOAT32"
        FLOAT64 "ENS_FLOAT64"

    ctypedef struct Pulse "ens_pulse":
        int64_t work
        int (*poll)(void*) noexcept nogil
        void* context

    ctypedef struct Group "ens_group":
        int n_sentences
        int n_words[MAX_LANES]
        const float* scores[MAX_LANES]
        int32_t* heads[MAX_LANES]

    ctypedef struct RealKernels "ens_real_kernels":
        int (*best_heads)(const void*, ptrdiff_t, int, double, int, int32_t*) noexcept nogil
        int (*eisner)(
            const void*, ptrdiff_t, int, int, double, void*, Pulse*, int32_t*
        ) noexcept nogil
        int (*mst)(const void*, ptrdiff_t, int, int, void*, Pulse*, int32_t*) noexcept nogil
        int (*dpst)(const void*, ptrdiff_t, int, double, void*, Pulse*, int32_t*) noexcept nogil

    ctypedef struct LaneKernels "ens_lane_kernels":
        int n_lanes
        uint64_t (*eisner)(const void*, const Group*, void*) noexcept nogil
        uint64_t (*dpst)(const void*, double, const Group*, void*) noexcept nogil

    ctypedef int (*SumKernel "ens_sum_kernel")(
        double*, int, int, int, void*, Pulse*, double*
    ) noexcept nogil

    ctypedef struct Kernels "ens_kernels":
        const char* name
        RealKernels real[2]
        LaneKernels lanes[4]
        int group_size
        uint64_t (*eisner_group)(const Group*, ptrdiff_t, int, double, void*) noexcept nogil
        SumKernel inside_outside
        SumKernel matrix_tree
        void (*count_equal)(
            const int16_t*, const int16_t*, ptrdiff_t, int, uint16_t*
        ) noexcept nogil
        void (*histogram)(const uint16_t*, ptrdiff_t, int, int64_t*) noexcept nogil

    bint should_stop "ens_should_stop"(Pulse*, int64_t)
    void prefetch "ENS_PREFETCH"(const void*)
    ptrdiff_t padded "ens_padded"(int)
    size_t eisner_bytes "ens_eisner_bytes"(int, int)
    size_t dpst_bytes "ens_dpst_bytes"(int, int)
    size_t mst_bytes "ens_mst_bytes"(int)
    size_t lanes_bytes "ens_lanes_bytes"(int)
    size_t inside_outside_bytes "ens_inside_outside_bytes"(int)
    size_t matrix_tree_bytes "ens_matrix_tree_bytes"(int)


# A workspace's buffers. Each has one user at a time.
cdef enum Slot:
    CHART  # a kernel's scratch
    MATRIX  # scores on their way to a kernel
    HEADS  # a HEAD column on its way out
    INDEX  # integer tables
    N_SLOTS

cdef struct Buffer:
    void* block
    char* aligned
    size_t size

cdef struct Workspace:
    const Kernels* kernels
    Pulse pulse
    Buffer buffers[<int>N_SLOTS]
    Py_ssize_t sentence  # OUT: where a task failed
    int row, column

# The first task that failed.
cdef struct Failure:
    int status
    Py_ssize_t task, sentence
    int row, column

ctypedef int (*Task)(void* job, Py_ssize_t task, Workspace* workspace) noexcept nogil

cdef const Kernels* current_kernels() noexcept nogil
cdef Workspace* new_workspace() noexcept nogil
cdef void free_workspace(Workspace* workspace) noexcept nogil
cdef void* grow(Buffer* buffer, size_t size) noexcept nogil
cdef int count_threads(threads) except -1
cdef int run_tasks(
    Task task, void* job, Py_ssize_t n_tasks, int threads, Failure* failure
) except -1


cdef inline void* reserve(Workspace* workspace, Slot slot, size_t size) noexcept nogil:
    """A 64-byte aligned buffer whose contents are undefined, or NULL."""
    cdef Buffer* buffer = &workspace.buffers[<int>slot]
    if size < buffer.size:
        return buffer.aligned
    return grow(buffer, size)
