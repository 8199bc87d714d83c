# The two ways into the search: a tensor of all scores, and lists of candidates.

cdef struct TensorJob:
    Rules rules
    Batch arcs
    const char* scores
    ptrdiff_t strides[4]  # in bytes: of sentence, dependent, head and label
    bint has_planes  # each label's scores lie side by side, and not each arc's
    bint is_double
    const RealKernels* kernels
    int n_labels, n_grouped
    const int32_t* grouped  # the labels that are in a group
    const void* penalties  # by label, typed like the scores: -inf for those, and 0 for the others
    int64_t* heads
    int64_t* labels
    uint8_t* outcomes

cdef struct ListJob:
    Rules rules
    const int64_t* offsets
    const int64_t* starts
    const int32_t* heads
    const int32_t* labels
    const double* scores
    int64_t* choice
    uint8_t* outcomes


cdef inline const char* labels_of(
    const TensorJob* job, Py_ssize_t index, int word, int64_t head
) noexcept nogil:
    return job.scores + index * job.strides[0] + word * job.strides[1] + head * job.strides[2]


cdef ptrdiff_t reduce_planes(
    const TensorJob* job, Py_ssize_t index, int n_words, floating* best
) noexcept nogil:
    """Each arc's best free score, laid out like a plane. Return the distance between its rows."""
    cdef ptrdiff_t size = sizeof(floating), side = n_words + 1
    cdef ptrdiff_t at, step = job.strides[1 if job.strides[2] == size else 2]
    cdef const floating* penalties = <const floating*>job.penalties
    cdef const char* plane = labels_of(job, index, 0, 0)
    cdef int label, row
    # One long run is quicker than many short ones, even with some padding in it.
    cdef bint is_dense = side * size <= step <= 2 * side * size
    cdef ptrdiff_t width = step // size if is_dense else side, count = n_words * width + side
    for at in range(count):
        best[at] = -INFINITY
    for label in range(job.n_labels):
        for row in range(1 if is_dense else side):
            job.kernels.raise_to(
                best + row * width, plane + row * step, penalties[label],
                count if is_dense else side,
            )
        plane += job.strides[3]
    return width


cdef void add_arc_scores(Search* search, double largest) noexcept nogil:
    """Add each candidate's arc, from `matrix`. A mask on either part must not swamp the other."""
    cdef Py_ssize_t at, side = search.n_words + 1
    cdef int word
    cdef Masks masks
    masks.count, masks.scale = 0, 1
    if largest > 65536:  # `scores` follows `matrix` in memory
        lower_masks(
            search.matrix, side * side + search.starts[side], 2 * search.n_words, largest, 0, &masks
        )
    for word in range(1, side):
        for at in range(search.starts[word], search.starts[word + 1]):
            search.scores[at] += search.matrix[word * side + search.candidates[at].head]


cdef int list_arcs(
    const TensorJob* job, Py_ssize_t index, Search* search, floating* best
) noexcept nogil:
    """An arc's candidates are its best free label, and the labels in groups that beat that one."""
    cdef Sentence arcs = sentence_of(&job.arcs, index)
    cdef Candidate* candidates = search.candidates
    cdef double* totals = search.scores
    cdef double* matrix = search.matrix
    cdef double arc, free, score, largest = 0
    cdef int word, head, rank, label, n_grouped = job.n_grouped, side = search.n_words + 1
    cdef ptrdiff_t by_word = 0, by_head = 1
    cdef int64_t kept, count = 0
    if job.has_planes:
        by_word = reduce_planes(job, index, search.n_words, best)
        if job.strides[2] != sizeof(floating):
            by_word, by_head = 1, by_word
    memset(matrix, 0, <size_t>side * side * sizeof(double))
    for word in range(1, side):
        kept, matrix = arcs.fixed[word] if arcs.fixed else -1, matrix + side
        if not job.has_planes:
            job.kernels.best_labels(
                labels_of(job, index, word, 0), job.strides[2], side, job.penalties, job.n_labels,
                best,
            )
        for head in range(side):
            if head == word:
                continue
            arc, free = score_at(&arcs, word, head), best[word * by_word + head * by_head]
            if not (arc < INFINITY and free < INFINITY):
                search.workspace.row, search.workspace.column = word, head
                return BAD_SCORE
            if arc == -INFINITY or 0 <= kept != head:
                continue
            matrix[head], largest = arc, max(largest, fabs(arc))
            if free > -INFINITY:
                candidates[count], totals[count] = Candidate(head, FREE, 0), free
                count, largest = count + 1, max(largest, fabs(free))
            for rank in range(n_grouped):
                label = job.grouped[rank]
                score = (<const floating*>(
                    labels_of(job, index, word, head) + label * job.strides[3]
                ))[0]
                if score > free:
                    candidates[count], totals[count] = Candidate(head, label, 0), score
                    count, largest = count + 1, max(largest, fabs(score))
        search.starts[word + 1] = count
        if should_stop(&search.workspace.cancellation, search.n_words * (16 + job.n_labels)):
            return INTERRUPTED
    add_arc_scores(search, largest)
    return OK


cdef inline int first_best(
    const char* scores, ptrdiff_t step, const floating* penalties, int n_labels
) noexcept nogil:
    cdef floating score, best = -INFINITY
    cdef int other, label = 0
    for other in range(n_labels):
        score = (<const floating*>(scores + other * step))[0] + penalties[other]
        label += (other - label) & -<int>(score > best)
        best = score if score > best else best
    return label


cdef int best_free_label(const TensorJob* job, const char* scores) noexcept nogil:
    if job.is_double:
        return first_best(scores, job.strides[3], <const double*>job.penalties, job.n_labels)
    return first_best(scores, job.strides[3], <const float*>job.penalties, job.n_labels)


cdef int tensor_task(void* context, Py_ssize_t index, Workspace* workspace) noexcept nogil:
    cdef const TensorJob* job = <TensorJob*>context
    cdef int word, n_words = sentence_of(&job.arcs, index).n_words
    cdef Py_ssize_t start = index * (job.arcs.first.n_words + 1)
    cdef Py_ssize_t capacity = <Py_ssize_t>n_words * n_words * (job.n_grouped + 1)
    cdef Search search
    cdef Candidate best
    workspace.sentence = index
    if not n_words:
        return OK
    cdef Py_ssize_t for_bests = (n_words + 1) * (2 * (n_words + 1) if job.has_planes else 1)
    if not open_search(&search, &job.rules, workspace, n_words, capacity + for_bests):
        return NO_MEMORY
    cdef int status = (
        list_arcs(job, index, &search, search.scores + capacity) if job.is_double
        else list_arcs(job, index, &search, <float*>(search.scores + capacity))
    )
    if status == OK:
        status = solve(&search, job.outcomes + index)
    for word in range(1, n_words + 1 if search.best_total > -INFINITY else 0):
        best = search.candidates[search.best[word]]
        if best.label == FREE:
            best.label = best_free_label(job, labels_of(job, index, word, best.head))
        job.heads[start + word], job.labels[start + word] = best.head, best.label
    return status


cdef int list_task(void* context, Py_ssize_t index, Workspace* workspace) noexcept nogil:
    cdef const ListJob* job = <ListJob*>context
    cdef int word, n_words = <int>(job.offsets[index + 1] - job.offsets[index])
    cdef const int64_t* starts = job.starts + job.offsets[index]
    cdef int64_t at, first = starts[0]
    cdef Search search
    if not n_words:
        return OK
    if not open_search(&search, &job.rules, workspace, n_words, starts[n_words] - first):
        return NO_MEMORY
    for word in range(1, n_words + 1):
        search.starts[word + 1] = starts[word] - first
        for at in range(starts[word - 1], starts[word]):
            search.candidates[at - first] = Candidate(0, FREE, 0)
            search.scores[at - first] = -INFINITY
            if job.scores[at] > -INFINITY and job.heads[at] != word:
                if not (0 <= job.heads[at] <= n_words and job.scores[at] < INFINITY):
                    workspace.sentence, workspace.row, workspace.column = index, word, job.heads[at]
                    return BAD_SCORE
                search.candidates[at - first] = Candidate(job.heads[at], job.labels[at], 0)
                search.scores[at - first] = job.scores[at]
    cdef int status = solve(&search, job.outcomes + index)
    for word in range(n_words if search.best_total > -INFINITY else 0):
        job.choice[job.offsets[index] + word] = first + search.best[word + 1]
    return status


cdef Rules read_rules(rules) except *:
    starts, groups, n_groups, projective, single_root, effort = rules
    return Rules(int32s(starts, 2), int32s(groups, 0), n_groups, projective, single_root, effort)


cdef void read_tensor(TensorJob* job, cnp.ndarray scores, cnp.ndarray penalties) noexcept:
    cdef int axis, ndim = cnp.PyArray_NDIM(scores)
    job.scores, job.strides[0] = <const char*>cnp.PyArray_DATA(scores), 0
    for axis in range(ndim):
        job.strides[axis + 4 - ndim] = cnp.PyArray_STRIDE(scores, axis)
    job.is_double = cnp.PyArray_ITEMSIZE(scores) == 8
    job.has_planes = job.strides[3] != cnp.PyArray_ITEMSIZE(scores)
    job.kernels = &current_kernels().real[job.is_double]
    job.n_labels, job.penalties = <int>cnp.PyArray_SIZE(penalties), cnp.PyArray_DATA(penalties)


def label_arcs(scores, penalties, sentences, words, heads, labels):
    """Fill `labels` with the best one of each arc. The caller has checked the arcs' indices."""
    cdef TensorJob job
    cdef Py_ssize_t arc, ahead, byte, count = len(labels)
    cdef const int64_t* index = int64s(sentences, count)
    cdef const int64_t* word = int64s(words, count)
    cdef const int64_t* head = int64s(heads, count)
    cdef int64_t* best = int64s(labels, count)
    read_tensor(&job, scores, penalties)
    for arc in range(count):
        ahead = min(arc + 8, count - 1)
        for byte in range(0, 0 if job.has_planes else job.n_labels * job.strides[3] + 63, 64):
            prefetch(labels_of(&job, index[ahead], <int>word[ahead], head[ahead]) + byte)
        best[arc] = best_free_label(&job, labels_of(&job, index[arc], <int>word[arc], head[arc]))


def search_tensor(
    cnp.ndarray scores, arcs, lengths, fixed, rules, grouped, cnp.ndarray penalties, threads,
    heads, labels, outcomes,
):
    """Fill the last three arrays. Return the sentence, word and head of a bad score, or None."""
    cdef TensorJob job
    cdef Failure failure
    cdef int n_threads = count_threads(threads)
    job.rules = read_rules(rules)
    _arrays = read_batch(&job.arcs, arcs, lengths, job.rules.single_root, fixed, False)
    cdef Py_ssize_t count = job.arcs.n_sentences, size = count * (job.arcs.first.n_words + 1)
    read_tensor(&job, scores, penalties)
    job.grouped, job.n_grouped = int32s(grouped, 0), len(grouped)
    job.heads, job.labels = int64s(heads, size), int64s(labels, size)
    job.outcomes = uint8s(outcomes, count)
    n_threads = useful_threads(&job.arcs, n_threads, 8 + 0.1 * job.n_labels + 2 * job.n_grouped, 0)
    if run_tasks(tensor_task, &job, count, n_threads, &failure) != OK:
        return failure.sentence, failure.row, failure.column


def search_lists(heads, labels, scores, starts, offsets, rules, threads, choice, outcomes):
    """Fill the last two arrays. Return the sentence, word and head of a bad candidate, or None."""
    cdef Py_ssize_t count = len(offsets) - 1, size = len(scores)
    cdef Failure failure
    cdef ListJob job = ListJob(
        read_rules(rules), int64s(offsets, 1), int64s(starts, 1), int32s(heads, size),
        int32s(labels, size), doubles(scores, size), int64s(choice, len(starts) - 1),
        uint8s(outcomes, count),
    )
    if run_tasks(list_task, &job, count, count_threads(threads), &failure) != OK:
        return failure.sentence, failure.row, failure.column
