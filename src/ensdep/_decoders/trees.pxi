# The checks of many HEAD columns at once.


cdef inline bint are_in_range(const int32_t* heads, int n_words) noexcept nogil:
    cdef int word
    cdef bint in_range = True
    for word in range(n_words):
        in_range &= <uint32_t>heads[word] + 1u <= <uint32_t>n_words + 1u
    return in_range


cdef int check_offsets(offsets, Py_ssize_t n_words) except -1:
    """Check contiguous int64 boundaries of sentences to decode, and return the longest length."""
    return longest_sentence(offsets, n_words, max_words)


cdef int longest_sentence(offsets, Py_ssize_t n_words, int64_t limit) except -1:
    cdef const int64_t* bounds = <const int64_t*>cnp.PyArray_DATA(offsets)
    cdef Py_ssize_t sentence, n_sentences = offsets.size - 1
    cdef int64_t longest = 0
    if n_sentences < 0 or bounds[0] != 0 or bounds[n_sentences] != n_words:
        raise InputError(f"offsets must run from 0 to the number of words, {n_words}")
    for sentence in range(n_sentences):
        if bounds[sentence + 1] < bounds[sentence]:
            raise InputError(f"sentence {sentence + 1}: offsets must not decrease")
        if bounds[sentence + 1] - bounds[sentence] > longest:
            longest = bounds[sentence + 1] - bounds[sentence]
            if longest > limit:
                raise InputError(
                    f"sentence {sentence + 1} has {longest} words; the limit is {limit}"
                )
    return <int>longest


cdef int check_heads(heads, offsets) except -1:
    """Check that each contiguous int32 head lies in its sentence, or is -1. Rows are parsers."""
    cdef const int32_t* values = <const int32_t*>cnp.PyArray_DATA(heads)
    cdef const int64_t* bounds = <const int64_t*>cnp.PyArray_DATA(offsets)
    cdef Py_ssize_t parser, sentence, word, length, n_sentences = offsets.size - 1
    for parser in range(len(heads) if heads.ndim == 2 else 1):
        for sentence in range(n_sentences):
            length = bounds[sentence + 1] - bounds[sentence]
            for word in range(bounds[sentence], bounds[sentence + 1]):
                if not -1 <= values[word] <= length:
                    owner = f"parser {parser + 1}, " if heads.ndim == 2 else ""
                    raise InputError(
                        f"{owner}sentence {sentence + 1}, word {word - bounds[sentence] + 1}: "
                        f"the head is {values[word]}; expected 0 to {length}"
                    )
        values += bounds[n_sentences]
    return 0


cdef object contiguous(values, int dtype, int min_ndim, int max_ndim):
    return cnp.PyArray_FROMANY(
        values, dtype, min_ndim, max_ndim, cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST
    )


def tree_faults(heads, offsets):
    """Return each sentence's faults as bit flags; 0 is a projective tree with one root.

    If ``heads`` has a row for each parser, a sentence has every fault that any of them has.
    """
    heads = contiguous(heads, cnp.NPY_INT32, 1, 2)
    offsets = contiguous(offsets, cnp.NPY_INT64, 1, 1)
    cdef int longest = longest_sentence(offsets, heads.shape[heads.ndim - 1], 1 << 29)
    cdef Py_ssize_t sentence, n_sentences = offsets.size - 1
    cdef Py_ssize_t _, n_parsers = len(heads) if heads.ndim == 2 else 1
    result = np.zeros(n_sentences, np.uint8)
    memory = np.empty(3 * (longest + 1), np.int32)
    cdef const int32_t* values = <const int32_t*>cnp.PyArray_DATA(heads)
    cdef const int64_t* bounds = <const int64_t*>cnp.PyArray_DATA(offsets)
    cdef uint8_t* faults = <uint8_t*>cnp.PyArray_DATA(result)
    cdef int32_t* scratch = <int32_t*>cnp.PyArray_DATA(memory)
    cdef int length
    cdef bint in_range = True
    for _ in range(n_parsers):
        with nogil:
            for sentence in range(n_sentences):
                length = <int>(bounds[sentence + 1] - bounds[sentence])
                if count_projective_roots(values, length, scratch) != 1:
                    in_range = are_in_range(values, length)
                    if not in_range:
                        break
                    faults[sentence] |= shape_faults(values, length, scratch)
                    if has_crossing(values, length, scratch):
                        faults[sentence] |= NON_PROJECTIVE
                values += length
        if not in_range:
            check_heads(heads, offsets)
        PyErr_CheckSignals()
    return result


def padded_faults(given, lengths):
    """Return the faults of heads that are laid out like a decoder's result.

    A head outside its sentence counts as INCOMPLETE and NON_PROJECTIVE, unless it is -1 or -100.
    """
    cdef Batch batch
    cdef cnp.ndarray heads = whole_numbers(plain(given, "heads", NULL), "heads")
    cdef cnp.npy_intp side = heads.shape[heads.ndim - 1] if 1 <= heads.ndim <= 2 else 0
    if not side:
        raise InputError(
            f"heads has shape {(<object>heads).shape}; expected (n+1,) or (batch, L+1), with a "
            "place for ROOT"
        )
    start_batch(&batch, heads.ndim == 2, heads.shape[0], side - 1)
    _lengths = read_lengths(&batch, lengths, 1 << 28)
    result = np.zeros((batch.n_sentences,) * batch.batched, np.uint8)
    memory = np.empty(4 * side, np.int32)
    cdef uint8_t* faults = <uint8_t*>cnp.PyArray_DATA(result)
    cdef int32_t* column = <int32_t*>cnp.PyArray_DATA(memory)
    cdef const int64_t* row = <const int64_t*>cnp.PyArray_DATA(heads)
    cdef Py_ssize_t index
    cdef int word, n_words
    with nogil:
        for index in range(batch.n_sentences):
            n_words = <int>(batch.lengths[index] if batch.lengths else side - 1)
            for word in range(1, n_words + 1):
                column[word - 1] = <int32_t>row[word] if 0 <= row[word] <= n_words else -1
                if column[word - 1] != row[word] and row[word] != -100:
                    faults[index] |= NON_PROJECTIVE
            faults[index] |= shape_faults(column, n_words, column + side)
            if has_crossing(column, n_words, column + side):
                faults[index] |= NON_PROJECTIVE
            row += side
    return result
