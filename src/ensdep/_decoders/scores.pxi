# The one place that knows the shapes and dtypes of a decoder's scores.
#
# float32 and float64 with contiguous rows are read in place. Of anything else, the cells that the
# sentences use are copied, without padding.

cdef int max_words = MAX_WORDS


cdef inline int type_of(cnp.ndarray array, bint is_bfloat) noexcept:
    """The type of score that the library can copy, or -1."""
    cdef int dtype = cnp.PyArray_TYPE(array)
    if not cnp.PyArray_ISNOTSWAPPED(array):
        return -1
    if dtype == cnp.NPY_FLOAT32 or dtype == cnp.NPY_FLOAT64:
        return SINGLE if dtype == cnp.NPY_FLOAT32 else DOUBLE
    return BFLOAT if is_bfloat else HALF if dtype == cnp.NPY_FLOAT16 else -1


cdef cnp.ndarray as_floats(cnp.ndarray array, dtype):
    """In the precision in which scores of `dtype` are decoded."""
    if dtype.kind not in "fiub":
        raise InputError(f"scores must be real numbers, not {dtype}")
    return np.asarray(array, np.float32 if dtype.char in "ef" else np.float64)


cdef inline Matrix matrix_of(cnp.ndarray array, int type) noexcept:
    cdef const cnp.npy_intp* steps = cnp.PyArray_STRIDES(array) + cnp.PyArray_NDIM(array) - 2
    return Matrix(cnp.PyArray_BYTES(array), steps[0], steps[1], type)


cdef object copy_scores(Batch* batch, const Matrix* matrices, ptrdiff_t step, bint is_list):
    """Point the batch at a copy of a list of matrices, or of matrices `step` bytes apart."""
    cdef cnp.npy_intp size = packed_bytes(batch)
    if size < 0:
        raise MemoryError("not enough memory for a copy of the scores")
    memory = cnp.PyArray_SimpleNew(1, &size, cnp.NPY_UINT8)
    cdef void* target = cnp.PyArray_DATA(<cnp.ndarray>memory)
    with nogil:
        pack_scores(ens_current_kernels(), batch, matrices, step, is_list, target)
    return memory


cdef inline object read_array(Batch* batch, scores, lengths):
    """Return what holds the scores, paired with the lengths if there are any."""
    cdef bint is_bfloat = False
    cdef cnp.ndarray array = <cnp.ndarray>view_of(scores, &is_bfloat)
    if array is None:
        check_size(scores, lengths, 2)
        array = as_array(scores, "scores")
    cdef int ndim = cnp.PyArray_NDIM(array), type = type_of(array, is_bfloat)
    cdef const cnp.npy_intp* shape = cnp.PyArray_DIMS(array)
    if (
        not 2 <= ndim <= 3
        or shape[ndim - 1] != shape[ndim - 2]
        or (shape[1] == 0 and (ndim == 2 or shape[0]))
    ):
        raise InputError(
            f"scores has shape {(<object>array).shape}; expected (n+1, n+1) or (batch, L+1, L+1)"
        )
    start_batch(batch, ndim == 3, shape[0], shape[1] - 1)
    if lengths is not None or shape[1] > max_words:
        lengths = read_lengths(batch, lengths, max_words)
    if type < 0:
        array = as_floats(array, array.dtype)
        type = type_of(array, False)
    cdef Matrix matrix = matrix_of(array, type)
    cdef ptrdiff_t step = cnp.PyArray_STRIDE(array, 0) if batch.batched else 0
    batch.first.is_double = type == DOUBLE
    cdef int item_size = 4 << batch.first.is_double
    if type < SINGLE or matrix.column_step != item_size or not cnp.PyArray_ISALIGNED(array):
        array = copy_scores(batch, &matrix, step, False)
    else:
        batch.first.scores, batch.step = matrix.data, step
        batch.first.stride = matrix.row_step >> (2 + batch.first.is_double)
    return array if lengths is None else (array, lengths)


cdef object read_list(Batch* batch, tuple scores, lengths):
    """Matrices of different sizes stand in for `lengths`."""
    cdef cnp.npy_intp count = len(scores), size = count * sizeof(Matrix)
    cdef cnp.ndarray array, table = cnp.PyArray_SimpleNew(1, &size, cnp.NPY_UINT8)
    cdef cnp.ndarray sizes = cnp.PyArray_SimpleNew(1, &count, cnp.NPY_INT64)
    cdef Matrix* matrices = <Matrix*>cnp.PyArray_DATA(table)
    cdef int64_t* n_words = <int64_t*>cnp.PyArray_DATA(sizes)
    cdef Py_ssize_t index, longest = 0, n_doubles = 0
    cdef bint is_bfloat, is_ragged = False, must_convert = False
    cdef list arrays = []
    for index in range(count):
        is_bfloat = False
        array = plain(scores[index], "scores", &is_bfloat)
        if array.ndim != 2 or not 0 < array.shape[0] == array.shape[1]:
            raise InputError(
                f"{place_of(index)}: scores has shape {(<object>array).shape}; expected (n+1, n+1)"
            )
        arrays.append(array)
        matrices[index] = matrix_of(array, type_of(array, is_bfloat))
        n_words[index] = array.shape[0] - 1
        longest = max(longest, n_words[index])
        is_ragged |= n_words[index] != n_words[0]
        must_convert |= matrices[index].type < 0
        n_doubles += matrices[index].type == DOUBLE
    if is_ragged and lengths is not None:
        raise InputError("lengths must be None for a list of matrices of different sizes")
    start_batch(batch, True, count, longest)
    lengths = read_lengths(batch, sizes if is_ragged else lengths, max_words)
    if must_convert or 0 < n_doubles < count:
        arrays = [as_array(matrix, "scores") for matrix in scores]
        dtype = np.result_type(*{array.dtype for array in arrays})
        for index in range(count):
            arrays[index] = array = as_floats(arrays[index], dtype)
            matrices[index] = matrix_of(array, type_of(array, False))
    batch.first.is_double = matrices[0].type == DOUBLE
    return copy_scores(batch, matrices, 0, True), lengths


cdef object read_batch(Batch* batch, scores, lengths, single_root, fixed, bint phrases):
    """Check the arguments and describe them in `batch`. The result keeps their memory alive."""
    if isinstance(scores, (list, tuple)) and is_list_of(scores, "scores", 2):
        kept = read_list(batch, tuple(scores), lengths)
    else:
        kept = read_array(batch, scores, lengths)
    batch.first.single_root, batch.first.phrases = <bint>single_root, phrases
    if fixed is None:
        return kept
    return kept, read_fixed(batch, fixed, kept[1] if batch.lengths else None)


cdef int raise_failure(const Batch* batch, const Failure* failure, str kind, str name) except -1:
    """`name` leads the message."""
    cdef Sentence sentence = sentence_of(batch, failure.sentence)
    cdef str where = name + place(batch, failure.sentence)
    if failure.status == BAD_SCORE:
        cell = (
            f"phrase {failure.row}:{failure.column}"
            if sentence.phrases
            else f"word {failure.row}, head {failure.column}"
        )
        score = score_at(&sentence, failure.row, failure.column)
        raise InputError(
            f"{where}, {cell}: the score is {'NaN' if score != score else '+inf'}; "
            "expected a finite number, or -inf to forbid it"
        )
    rooted = " with one root" if sentence.single_root else ""
    fixed = " and keeps the fixed heads" if sentence.fixed else ""
    raise NoTreeError(
        f"{where}: no {kind}{rooted} avoids every score of -inf{fixed}", failure.sentence
    )
