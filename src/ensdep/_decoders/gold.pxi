# What a loss needs of the gold trees: their checks, their scores, and their part of its gradient.

cdef enum:
    IGNORED = -100  # torch's mark for a target that does not count


cdef double score_gold(
    const Batch* batch, Py_ssize_t index, bint projective, bint skip_crossing, int64_t* heads,
    int32_t* scratch,
) except? -1:
    """Check one tree, and return its total, or NaN if a word is not annotated."""
    cdef Sentence sentence = sentence_of(batch, index)
    cdef int word, faults = 0, n_words = sentence.n_words
    cdef double score, total = 0
    for word in range(batch.first.n_words + 1):
        if word == 0 or word > n_words or heads[word] == IGNORED:
            heads[word] = -1
        elif not -1 <= heads[word] <= n_words:
            raise InputError(
                f"{place(batch, index)}, word {word}: gold head {heads[word]}, expected 0 to "
                f"{n_words}, or -1 or -100 if not annotated"
            )
        scratch[word] = <int32_t>heads[word]
    if n_words:
        faults = shape_faults(scratch + 1, n_words, scratch + n_words + 1)
    if faults & CYCLE:
        fault = "has a cycle"
    elif faults & MANY_ROOTS and sentence.single_root:
        fault = "has several roots; pass `single_root=False`"
    elif projective and n_words and has_crossing(scratch + 1, n_words, scratch + n_words + 1):
        if skip_crossing:
            return -INFINITY
        fault = "is not projective; pass `skip_non_projective=True` or `projective=False`"
    else:
        for word in range(1, n_words + 1):
            score = NAN if heads[word] < 0 else score_at(&sentence, word, <int>heads[word])
            if score == -INFINITY:
                raise NoTreeError(
                    f"{place(batch, index)}, word {word}: the gold arc's score is -inf", index
                )
            total += score
        return total
    raise NoTreeError(f"{place(batch, index)}: the gold tree {fault}", index)


def subtract_gold(
    scores, heads, lengths, bint projective, single_root, marginals, bint skip_crossing=False
):
    """Refuse gold of probability 0, and return each tree's total and each sentence's words.

    The total is NaN for a partial tree, and -inf for one that `skip_crossing` lets pass. A third
    result is the largest magnitude among them, or NaN.

    `heads` is an int64 array, which is left fit to be `fixed`. The whole trees' arcs are subtracted
    from `marginals`, unless that is None.
    """
    cdef Batch batch
    _arrays = read_batch(&batch, scores, lengths, single_root, None, False)
    cdef Py_ssize_t index, word, at, side = batch.first.n_words + 1, count = batch.n_sentences
    cdef cnp.npy_intp[2] shapes = [count, 4 * side]
    totals = cnp.PyArray_SimpleNew(batch.batched, shapes, cnp.NPY_FLOAT64)
    sizes = cnp.PyArray_SimpleNew(batch.batched, shapes, cnp.NPY_INT64)
    scratch = cnp.PyArray_SimpleNew(1, &shapes[1], cnp.NPY_INT32)
    cdef int64_t* n_words = int64s(sizes, count)
    cdef double largest = 0
    cdef double* total = doubles(totals, count)
    cdef int32_t* column = int32s(scratch, 0)
    cdef int64_t* gold = int64s(heads, count * side)
    cdef void* cells = data_of(
        marginals, cnp.NPY_FLOAT64 if batch.first.is_double else cnp.NPY_FLOAT32,
        count * side * side,
    )
    for index in range(count):
        n_words[index] = sentence_of(&batch, index).n_words
        total[index] = score_gold(
            &batch, index, projective, skip_crossing, gold + index * side, column
        )
        if isnan(total[index]) or abs(total[index]) > largest:
            largest = abs(total[index])
        if not cells or isnan(total[index]) or total[index] == -INFINITY:
            continue
        for word in range(1, n_words[index] + 1):
            at = (index * side + word) * side + gold[index * side + word]
            if batch.first.is_double:
                (<double*>cells)[at] -= 1
            else:
                (<float*>cells)[at] -= 1
    return totals, sizes, largest
