# The least that a decoder can do, for benchmarks to stand beside: one pass for the best heads.

cdef struct FloorJob:
    Batch batch
    int64_t* heads


cdef int find_best_heads(void* context, Py_ssize_t task, Workspace* workspace) noexcept nogil:
    cdef FloorJob* job = <FloorJob*>context
    cdef Sentence sentence = job.batch.first
    cdef Py_ssize_t index, word, side = sentence.n_words + 1
    cdef int32_t* column = <int32_t*>reserve(workspace, HEADS, side * sizeof(int32_t))
    cdef int status
    if not column:
        return NO_MEMORY
    for index in range(job.batch.n_sentences):
        sentence = sentence_of(&job.batch, index)
        status = workspace.kernels.real[sentence.is_double].best_heads(
            sentence.scores, sentence.stride, sentence.n_words, INFINITY, False, column
        )
        for word in range(sentence.n_words if status == OK else 0):
            job.heads[index * side + word + 1] = column[word]
    return OK


def best_heads(scores, lengths=None):
    """Each word's best head, whether or not they form a tree. Bad scores leave zeros."""
    cdef FloorJob job
    cdef Failure failure
    _arrays = read_batch(&job.batch, scores, lengths, True, None, False)
    cdef cnp.npy_intp[2] shape = [job.batch.n_sentences, job.batch.first.n_words + 1]
    heads = cnp.PyArray_ZEROS(
        1 + job.batch.batched, &shape[not job.batch.batched], cnp.NPY_INT64, False
    )
    job.heads = <int64_t*>cnp.PyArray_DATA(heads)
    run_tasks(find_best_heads, &job, 1, 1, &failure)
    return heads
