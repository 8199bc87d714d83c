# What the matrix decoders share on their way from Python to the library and back.


cdef object decode_batch(
    Method method, scores, lengths, single_root, fixed, threads, bint allow_no_tree
):
    cdef Decoding job
    cdef Failure failure
    cdef int n_threads = count_threads(threads)
    _arrays = read_batch(&job.batch, scores, lengths, single_root, fixed, method == DPST_METHOD)
    cdef cnp.npy_intp[2] shape = [job.batch.n_sentences, job.batch.first.n_words + 1]
    heads = cnp.PyArray_SimpleNew(
        1 + job.batch.batched, &shape[not job.batch.batched], cnp.NPY_INT64
    )
    job.method, job.allow_no_tree = method, allow_no_tree
    job.heads = <int64_t*>cnp.PyArray_DATA(<cnp.ndarray>heads)
    cdef Py_ssize_t n_tasks = plan_decoding(&job, &n_threads)
    if job.batch.n_sentences == 1 and job.batch.first.n_words <= 40:
        n_threads = KEEP_GIL
    if run_tasks(decode_chunk, &job, n_tasks, n_threads, &failure) != OK:
        raise_failure(&job.batch, &failure, "projective tree" if method else "tree", "")
    return result_like(heads, scores)
