"""Runs a grammar over a batch: groups its sentences by length, and shares them among threads."""

cimport numpy as cnp
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memset

from .._core cimport (
    CHART,
    NO_MEMORY,
    OK,
    Batch,
    Cancellation,
    Failure,
    Kernels,
    Masks,
    Workspace,
    count_threads,
    lower_masks,
    reserve,
    run_tasks,
    useful_threads,
)
from ..arrays cimport doubles, int64s

import numpy as np

cnp.import_array()


cdef extern from "kernels/grammars/grammars.h" nogil:
    enum:
        MAX_GROUP "ENS_MAX_GROUP"
        N_VIEWS "ENS_N_VIEWS"
        FIRST_VIEW "ROOT"
        PLAIN_SUM "ENS_PLAIN_SUM"
        LOG_SUM "ENS_LOG_SUM"

    ctypedef struct Rule "ens_grammar_rule":
        pass

    ctypedef struct Chart "ens_chart":
        const Rule* rules
        const void* kernels
        Cancellation* cancellation
        void* cells
        int cell_size
        bint keeps_siblings

    ctypedef struct View "ens_view":
        char* data
        ptrdiff_t strides[4]

    ctypedef struct Arrays "ens_arrays":
        View views[N_VIEWS]
        int item_size
        int first_dependent

    ctypedef struct Sentences "ens_sentences":
        int n_sentences
        int n_words[MAX_GROUP]
        ptrdiff_t index[MAX_GROUP]
        char failed[MAX_GROUP]

    const Rule* ens_grammar_for(int valence, int siblings, int inwards)
    const void* ens_rows_of(const Kernels*)
    void lay_out(Chart*, int n_sentences, int n_words)
    size_t best_trees_bytes(const Chart*)
    size_t sums_bytes(const Chart*, int with_counts)
    int best_trees(const Chart*, Sentences*, const Arrays*, double, int64_t*, ptrdiff_t)
    int sum_trees(const Chart*, Sentences*, const Arrays*, int, double, double*, const Arrays*)


cdef enum:
    CACHE_BYTES = 1_000_000

cdef struct Job:
    const Rule* rules
    Arrays scores
    Arrays counts  # with an item_size of 0 if none are wanted
    int cell_size
    double limit
    const int64_t* lengths
    const int64_t* order  # the sentences, longest first
    const int64_t* starts  # of each group in `order`
    int64_t* heads  # NULL for sums
    ptrdiff_t heads_stride
    double* log_partitions
    uint8_t* failed


cdef int run_group(Job* job, Sentences* group, int semiring, Workspace* workspace) noexcept nogil:
    cdef Chart chart
    cdef const Arrays* counts = &job.counts if job.counts.item_size else NULL
    cdef int member, status
    chart.rules, chart.cell_size, chart.keeps_siblings = job.rules, job.cell_size, not job.heads
    chart.kernels, chart.cancellation = ens_rows_of(workspace.kernels), &workspace.cancellation
    lay_out(&chart, group.n_sentences, group.n_words[0])
    chart.cells = reserve(
        workspace, CHART,
        best_trees_bytes(&chart) if job.heads else sums_bytes(&chart, counts != NULL),
    )
    if not chart.cells:
        return NO_MEMORY
    if job.heads:
        status = best_trees(&chart, group, &job.scores, job.limit, job.heads, job.heads_stride)
    else:
        status = sum_trees(
            &chart, group, &job.scores, semiring, job.limit, job.log_partitions, counts
        )
    for member in range(group.n_sentences):
        job.failed[group.index[member]] = group.failed[member]
    return status


cdef int run_task(void* context, Py_ssize_t task, Workspace* workspace) noexcept nogil:
    """Sums go on plain weights first, and in log space for the sentences that need it."""
    cdef Job* job = <Job*>context
    cdef Sentences group
    cdef int member, n_left = 0
    group.n_sentences = <int>(job.starts[task + 1] - job.starts[task])
    for member in range(group.n_sentences):
        group.index[member] = job.order[job.starts[task] + member]
        group.n_words[member] = <int>job.lengths[group.index[member]]
    cdef int status = run_group(job, &group, PLAIN_SUM, workspace)
    if status != OK or job.heads:
        return status
    for member in range(group.n_sentences):
        group.index[n_left], group.n_words[n_left] = group.index[member], group.n_words[member]
        n_left += group.failed[member]
    group.n_sentences = n_left
    return run_group(job, &group, LOG_SUM, workspace) if n_left else OK


cdef Py_ssize_t form_groups(
    const Job* job, Py_ssize_t n_sentences, bint keeps_siblings, int64_t* starts
) noexcept:
    """Group sentences of nearly one length, as many as keep the chart in the second-level cache."""
    cdef Py_ssize_t n_groups = 0, end = 0
    cdef int64_t n_words, size, room
    while end < n_sentences and job.lengths[job.order[end]]:
        n_words, room = job.lengths[job.order[end]], MAX_GROUP
        size = n_words * n_words * (4 + keeps_siblings * n_words // 3) * job.cell_size
        size *= 2 if job.counts.item_size else 1
        while room > 1 and room * size > CACHE_BYTES:
            room //= 2
        starts[n_groups] = end
        n_groups += 1
        while room and end < n_sentences and 5 * job.lengths[job.order[end]] >= 4 * n_words:
            end, room = end + 1, room - 1
    starts[n_groups] = end
    return n_groups


cdef int describe(Arrays* arrays, views) except -1:
    cdef cnp.ndarray view
    cdef int plane, axis
    for plane in range(FIRST_VIEW, N_VIEWS):
        view = views[plane - FIRST_VIEW]
        if view is not None:
            arrays.item_size = <int>cnp.PyArray_ITEMSIZE(view)
            arrays.views[plane].data = cnp.PyArray_BYTES(view)
            for axis in range(cnp.PyArray_NDIM(view)):
                arrays.views[plane].strides[axis] = cnp.PyArray_STRIDE(view, axis)
    return 0


def run(planes, lengths, inwards, first_dependent, limit, threads, heads, log_partitions, counts):
    """Fill ``heads``, or ``log_partitions`` and any ``counts``. See batch.py, which checks them.

    Returns whether each sentence failed: it has a score that is not below ``limit``, or a total
    that is not above ``-limit``.
    """
    cdef Job job
    cdef Failure failure
    cdef int n_threads = count_threads(threads)
    cdef Py_ssize_t n_sentences = len(lengths)
    order = (-lengths).argsort(kind="stable").astype(np.int64, copy=False)
    starts, failed = np.empty(n_sentences + 1, np.int64), np.zeros(n_sentences, np.bool_)
    memset(&job, 0, sizeof(job))
    describe(&job.scores, planes)
    if counts is not None:
        describe(&job.counts, counts)
    job.scores.first_dependent = job.counts.first_dependent = first_dependent
    job.rules = ens_grammar_for(planes.go_0 is not None, planes.sibling is not None, inwards)
    job.cell_size, job.limit = 8 if heads is None else job.scores.item_size, limit
    job.lengths, job.order = int64s(lengths, n_sentences), int64s(order, n_sentences)
    job.starts = int64s(starts, n_sentences + 1)
    job.heads_stride = 0 if heads is None else heads.shape[1]
    job.heads = int64s(heads, n_sentences * job.heads_stride)
    job.log_partitions = doubles(log_partitions, n_sentences)
    job.failed = <uint8_t*>cnp.PyArray_DATA(failed)
    cdef Py_ssize_t n_groups = form_groups(
        &job, n_sentences, planes.sibling is not None and heads is None, <int64_t*>job.starts
    )
    cdef Batch sizes
    memset(&sizes, 0, sizeof(sizes))
    sizes.n_sentences, sizes.lengths = n_sentences, job.lengths
    run_tasks(run_task, &job, n_groups, useful_threads(&sizes, n_threads, 2, 0.2), &failure)
    return failed


def lower(cells, n_terms, largest, slack):
    """Lower the masks among ``cells``, in place. Returns False if others had to be scaled too."""
    cdef Masks masks
    masks.count, masks.scale = 0, 1
    lower_masks(doubles(cells, len(cells)), len(cells), n_terms, largest, slack, &masks)
    return masks.scale == 1
