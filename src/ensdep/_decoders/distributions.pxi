# Entropy, divergence, the Hessian of log Z, and samples. See libensdep's moments.c and samples.c.

cdef extern from "core.h" nogil:
    int entropy_task "ens_entropy_task"(void*, Py_ssize_t, Workspace*) noexcept
    int divergence_task "ens_divergence_task"(void*, Py_ssize_t, Workspace*) noexcept
    int product_task "ens_product_task"(void*, Py_ssize_t, Workspace*) noexcept
    int sample_task "ens_sample_task"(void*, Py_ssize_t, Workspace*) noexcept


def moments(
    str kind, scores, other, lengths, projective, single_root, fixed, threads, bint with_gradients,
    bint allow_no_tree=False,
):
    """Return the float64 values of "entropy" or "divergence", and the gradients or None.

    For "product", `other` is the direction, and the first gradient is the Hessian times it.
    """
    cdef Summing job
    cdef Task task = entropy_task
    cdef int n_threads = count_threads(threads)
    values, _kept = start_sums(&job, scores, lengths, projective, single_root, fixed, allow_no_tree)
    if kind != "entropy":
        task = product_task
        _other_kept = read_batch(&job.other, other, lengths, single_root, fixed, False)
        if not have_one_shape(&job.batch, &job.other):
            raise InputError("the two arrays of scores differ in their shapes or lengths")
    gradient = zeros_like_scores(&job.batch, &job.gradient) if with_gradients else None
    other_gradient = None
    if kind == "divergence":
        in_other = np.zeros(job.batch.n_sentences, np.uint8)
        task, job.in_other = divergence_task, uint8s(in_other, 0)
        if with_gradients:
            other_gradient = zeros_like_scores(&job.other, &job.other_gradient)
    run_sums(task, &job, job.batch.n_sentences, useful_threads(&job.batch, n_threads, 8, 0.1))
    return values, gradient, other_gradient


cdef bint have_one_shape(const Batch* a, const Batch* b) noexcept:
    cdef Py_ssize_t index
    if a.batched != b.batched or a.n_sentences != b.n_sentences:
        return False
    for index in range(a.n_sentences):
        if sentence_of(a, index).n_words != sentence_of(b, index).n_words:
            return False
    return a.first.n_words == b.first.n_words


def draw_samples(
    scores, n_samples, lengths, projective, single_root, fixed, threads, generator, allow_no_tree
):
    cdef Summing job
    cdef int n_threads = count_threads(threads)
    _kept = start_sums(&job, scores, lengths, projective, single_root, fixed, allow_no_tree)
    count, side = job.batch.n_sentences, job.batch.first.n_words + 1
    if count * side * n_samples > MAX_SAMPLE_HEADS:
        raise InputError(
            f"{n_samples:,} samples of each sentence hold {count * side * n_samples:,} heads; "
            f"the limit is {MAX_SAMPLE_HEADS:,} in one call"
        )
    heads = np.zeros((count,) * job.batch.batched + (n_samples, side), np.int64)
    seeds = generator.integers(0, 1 << 64, count, np.uint64)
    job.n_samples, job.samples = n_samples, int64s(heads, 0)
    job.seeds = <uint64_t*>cnp.PyArray_DATA(seeds)
    run_sums(sample_task, &job, count, useful_threads(&job.batch, n_threads, 5 + n_samples, 0.05))
    return heads
