# The one place that checks the lengths and the fixed heads of a batch.


cdef str place(const Batch* batch, Py_ssize_t index):
    return place_of(index, batch.batched)


cdef cnp.ndarray whole_numbers(cnp.ndarray array, str name):
    if not cnp.PyArray_ISINTEGER(array) and cnp.PyArray_SIZE(array):
        raise InputError(f"{name} must be integers, not {array.dtype}")
    if cnp.PyArray_ISUNSIGNED(array) and cnp.PyArray_ITEMSIZE(array) == 8:
        array = np.asarray(np.minimum(array, np.uint64(2**63 - 1)))
    # A copy, so that no other thread can change what has been checked.
    return cnp.PyArray_FROM_OTF(
        array,
        cnp.NPY_INT64,
        cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST | cnp.NPY_ARRAY_ENSURECOPY,
    )


cdef cnp.ndarray as_booleans(cnp.ndarray mask):
    mask = whole_numbers(mask, "lengths")
    cdef cnp.ndarray flags = cnp.PyArray_SimpleNew(mask.ndim, mask.shape, cnp.NPY_BOOL)
    cdef const int64_t* values = <const int64_t*>cnp.PyArray_DATA(mask)
    cdef uint8_t* target = <uint8_t*>cnp.PyArray_DATA(flags)
    cdef Py_ssize_t at
    cdef int64_t others = 0
    for at in range(cnp.PyArray_SIZE(mask)):
        target[at] = <uint8_t>values[at]
        others |= values[at] & ~1
    if others:
        raise InputError(
            f"lengths has shape {(<object>mask).shape}, that of a mask, but holds numbers other "
            "than 0 and 1"
        )
    return flags


cdef cnp.ndarray count_words(const Batch* batch, cnp.ndarray mask):
    """If the mask has a position more than the batch has words, the first is ROOT's."""
    cdef Py_ssize_t index, word, length, width = batch.first.n_words
    cdef Py_ssize_t side = mask.shape[mask.ndim - 1] if mask.ndim else -1
    if mask.ndim != 1 + batch.batched or not width <= side <= width + 1:
        axes = "batch, " if batch.batched else ""
        raise InputError(
            f"lengths is a mask of shape {(<object>mask).shape}; expected ({axes}{width + 1}) with "
            f"a place for ROOT, or ({axes}{width}) without"
        )
    mask = cnp.PyArray_GETCONTIGUOUS(mask) if cnp.PyArray_ISBOOL(mask) else as_booleans(mask)
    cdef cnp.npy_intp count = mask.shape[0] if batch.batched else 1
    cdef cnp.ndarray lengths = cnp.PyArray_SimpleNew(1, &count, cnp.NPY_INT64)
    cdef const uint8_t* words
    cdef const uint8_t* end
    cdef uint8_t after
    for index in range(count):
        words = <const uint8_t*>cnp.PyArray_DATA(mask) + (index + 1) * side - width
        end, after = <const uint8_t*>memchr(words, 0, width), 0
        length = end - words if end else width
        for word in range(length, width):
            after |= words[word]
        if after:
            while not words[length + 1]:
                length += 1
            raise InputError(
                f"{place(batch, index)}: the mask is False at word {length + 1} and True after it; "
                "expected padding only at the end"
            )
        (<int64_t*>cnp.PyArray_DATA(lengths))[index] = length
    return lengths


cdef object read_lengths(Batch* batch, lengths, int limit):
    """Set `batch.lengths`, which the result keeps alive."""
    cdef cnp.ndarray array = None
    cdef int64_t length = batch.first.n_words
    batch.lengths = NULL
    if lengths is not None:
        array = plain(lengths, "lengths", NULL)
        if cnp.PyArray_ISBOOL(array) or (
            array.ndim == 1 + batch.batched
            and length <= array.shape[array.ndim - 1] <= length + 1
            and (batch.batched or array.shape[0] != 1)
        ):
            array = count_words(batch, array)
        else:
            array = whole_numbers(array, "lengths")
        if array.ndim > 1 or cnp.PyArray_SIZE(array) != batch.n_sentences:
            raise InputError(
                f"lengths has shape {(<object>array).shape}; expected ({batch.n_sentences},), "
                "one length per sentence"
            )
        batch.lengths = <const int64_t*>cnp.PyArray_DATA(array)
    cdef Py_ssize_t index = find_bad_length(batch, limit)
    if index < 0:
        return array
    length = batch.lengths[index] if batch.lengths else length
    if 0 <= length <= batch.first.n_words:
        raise InputError(f"{place(batch, index)} has {length} words; the limit is {limit}")
    raise InputError(
        f"{place(batch, index)}: the length is {length}; expected 0 to {batch.first.n_words}, as "
        "lengths count words without ROOT"
    )


cdef object read_fixed(Batch* batch, fixed, lengths):
    """Set `batch.first.fixed`, which the result keeps alive."""
    if isinstance(fixed, (list, tuple)):
        fixed = padded_heads(fixed, "fixed", lengths)
    cdef cnp.ndarray array = whole_numbers(plain(fixed, "fixed", NULL), "fixed")
    cdef Py_ssize_t side = batch.first.n_words + 1
    cdef int word = 0
    cdef tuple shape = (batch.n_sentences, side)
    shape = shape[not batch.batched:]
    if (<object>array).shape != shape:
        raise InputError(
            f"fixed has shape {(<object>array).shape}; expected {shape}, indexed like the result"
        )
    batch.first.fixed = <const int64_t*>cnp.PyArray_DATA(array)
    cdef Py_ssize_t index = find_bad_head(batch, &word)
    if index >= 0:
        raise InputError(
            f"{place(batch, index)}, word {word}: the fixed head is "
            f"{batch.first.fixed[index * side + word]}; expected 0 to "
            f"{batch.lengths[index] if batch.lengths else side - 1}, or -1 or -100 for none"
        )
    return array


cdef inline int start_batch(
    Batch* batch, bint batched, Py_ssize_t count, Py_ssize_t width
) except -1:
    memset(batch, 0, sizeof(Batch))
    batch.batched, batch.n_sentences = batched, count if batched else 1
    if width >= INT32_MAX:
        raise InputError(f"{place(batch, 0)} has {width} words; the limit is {MAX_WORDS}")
    batch.first.n_words = <int>width
    return 0


def checked_lengths(lengths, tuple shape, int limit, fixed=None):
    """Return each sentence's words, and any fixed heads, as int64 arrays.

    `shape` is that of the heads, with ROOT: (positions,) or (batch, positions).
    """
    cdef Batch batch
    start_batch(&batch, len(shape) == 2, shape[0], shape[len(shape) - 1] - 1)
    lengths = read_lengths(&batch, lengths, limit)
    if lengths is None:
        lengths = np.full(batch.n_sentences, batch.first.n_words, np.int64)
    return lengths.reshape(-1), None if fixed is None else read_fixed(&batch, fixed, lengths)
