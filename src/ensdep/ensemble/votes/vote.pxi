# `vote`: one sentence in one call, from Python or from the compiled interface.
#
# Arrays and lists of plain numbers are read here. Anything else, and anything wrong, goes to
# checks.py, which converts it or says what is wrong.

cdef enum:
    MAX_REMEMBERED = 64  # weights
    SPARE_LABELS = 4096
    SMALL_CALL = 512  # doubles, which are taken from the stack

# A loop gives the same weights in every call, and making them exact can take as long as the vote.
cdef struct RememberedWeights:
    int count, digits
    double given[MAX_REMEMBERED]
    double exact[MAX_REMEMBERED]

cdef RememberedWeights remembered  # guarded by the GIL

# One sentence's votes and results, laid out in one block of memory.
cdef struct Call:
    Ballot ballot
    double* weights
    int32_t* votes  # rows of heads
    int32_t* heads
    # With labels:
    int32_t* label_votes
    int32_t* labels
    int32_t** kept  # NULL unless the votes are pairs
    LabelSet names


cdef inline size_t call_bytes(size_t n_parsers, size_t n_words, bint labelled) noexcept nogil:
    cdef size_t n_rows = 3 * n_parsers if labelled else n_parsers
    return (n_parsers + n_rows) * sizeof(double) + (n_rows + 2) * n_words * sizeof(int32_t)


cdef void lay_out(
    Call* call, void* block, int n_parsers, int n_words, bint labelled, bint pairs
) noexcept nogil:
    cdef ptrdiff_t row, n_rows = 3 * n_parsers if labelled else n_parsers
    call.weights = <double*>block
    cdef int32_t** rows = <int32_t**>(call.weights + n_parsers)
    call.votes = <int32_t*>(call.weights + n_parsers + n_rows)
    for row in range(n_rows):
        rows[row] = call.votes + row * n_words
    call.heads = call.votes + n_rows * n_words
    call.labels = call.heads + n_words
    call.label_votes = rows[n_parsers] if labelled else NULL
    call.kept = rows + 2 * n_parsers if pairs else NULL
    call.ballot.rows = <const int32_t**>rows
    call.ballot.labels = <const int32_t**>rows + n_parsers if labelled else NULL
    call.ballot.start, call.ballot.stride, call.ballot.plain = 0, 0, False
    call.ballot.n_parsers, call.ballot.n_words = n_parsers, n_words


cdef int run_call(void* context, Py_ssize_t task, Workspace* workspace) noexcept nogil:
    cdef const Call* call = <const Call*>context
    cdef Ballot counted = call.ballot
    cdef Count count
    cdef int status
    if not counted.n_words:
        return OK
    if counted.rules.decoder == AUTO:
        counted.rules.decoder = choose_decoder(&counted, workspace)
        if counted.rules.decoder < 0:
            return -counted.rules.decoder
    if call.kept:
        if prepare_count(&count, counted.n_parsers, workspace) != OK:
            return NO_MEMORY
        keep_best_labels(&counted, &count, call.kept)
        counted.rows = <const int32_t**>call.kept
    status = decode_ballot(&counted, workspace, call.heads)
    if status == OK and counted.labels:
        status = prepare_count(&count, counted.n_parsers, workspace)
        if status == OK:
            find_agreed_labels(&call.ballot, call.heads, call.labels)
            vote_labels(&call.ballot, call.heads, &call.names, &count, call.labels)
    return status


ctypedef fused integer_t:
    int32_t
    int64_t


cdef inline bint copy_row(
    const integer_t* values, ptrdiff_t step, int n_words, int64_t highest, int32_t* row
) noexcept nogil:
    """False if a value is not from -1 to `highest`."""
    cdef uint64_t value, signs = 0
    cdef ptrdiff_t word
    for word in range(n_words):
        value = <uint64_t>values[word * step]
        signs |= (value + 1) | (<uint64_t>highest - value)
        row[word] = <int32_t>value
    return not signs >> 63


cdef inline bint has_usable_weights(const double* weights, int count) noexcept nogil:
    cdef int parser
    cdef bint positive = False
    for parser in range(count):
        positive |= weights[parser] > 0
    return positive and first_bad_weight(weights, count) < 0


cdef int vote_sentence(
    Workspace* workspace, const int64_t* heads, ptrdiff_t row_stride, int n_parsers, int n_words,
    const double* weights, int decoder, int ties, int single_root, int64_t* result,
) noexcept nogil:
    cdef void* block = reserve(workspace, HEADS, call_bytes(n_parsers, n_words, False))
    cdef Call call
    cdef ptrdiff_t parser, word
    if not block:
        return NO_MEMORY
    lay_out(&call, block, n_parsers, n_words, False, False)
    call.ballot.rules = VoteRules(decoder, ties != 0, single_root != 0)
    for parser in range(n_parsers):
        call.weights[parser] = weights[parser] if weights else 1
        if not copy_row(
            heads + parser * row_stride, 1, n_words, n_words, call.votes + parser * n_words
        ):
            return BAD_HEAD
    if weights:
        if not has_usable_weights(call.weights, n_parsers):
            return BAD_SCORE
        make_exact(call.weights, n_parsers, weight_digits(call.ballot.rules))
    set_weights(&call.ballot, call.weights)
    cdef int status = run_call(&call, 0, workspace)
    for word in range(n_words if status == OK else 0):
        result[word] = call.heads[word]
    return status


cdef inline bint is_sequence(given) noexcept:
    return PyList_CheckExact(given) or PyTuple_CheckExact(given)


cdef inline bint is_array(given, int ndim) noexcept:
    return (
        cnp.PyArray_CheckExact(given)
        and cnp.PyArray_NDIM(<cnp.ndarray>given) == ndim
        and cnp.PyArray_ISBEHAVED_RO(<cnp.ndarray>given)
    )


cdef inline Py_ssize_t size_of(given, int ndim) noexcept:
    """The length of a plain list, tuple or array; -1 for anything else."""
    if is_sequence(given):
        return PySequence_Fast_GET_SIZE(given)
    return cnp.PyArray_DIM(<cnp.ndarray>given, 0) if is_array(given, ndim) else -1


cdef inline object item(sequence, Py_ssize_t index):
    return <object>PySequence_Fast_GET_ITEM(sequence, index)


cdef bint find_shape(given, int* n_parsers, int* n_words) except -1:
    """False unless `given` begins as a matrix within the limits."""
    cdef Py_ssize_t n_rows = size_of(given, 2)
    if not 1 <= n_rows <= parser_limit:
        return False
    cdef Py_ssize_t n_columns = (
        size_of(item(given, 0), 1) if is_sequence(given) else cnp.PyArray_DIM(<cnp.ndarray>given, 1)
    )
    n_parsers[0], n_words[0] = <int>n_rows, <int>n_columns
    return 0 <= n_columns <= word_limit


cdef bint read_array_row(
    cnp.ndarray array, ptrdiff_t offset, int n_words, int64_t highest, int32_t* row
) noexcept:
    cdef int axis = cnp.PyArray_NDIM(array) - 1, size = cnp.PyArray_ITEMSIZE(array)
    cdef const char* values = cnp.PyArray_BYTES(array) + offset
    cdef ptrdiff_t stride = cnp.PyArray_STRIDE(array, axis)
    if cnp.PyArray_DIM(array, axis) != n_words or not cnp.PyArray_ISSIGNED(array):
        return False
    if size == 8 and stride % 8 == 0:
        return copy_row(<const int64_t*>values, stride // 8, n_words, highest, row)
    return size == 4 and copy_row(<const int32_t*>values, stride // 4, n_words, highest, row)


cdef bint read_row(given, int n_words, int64_t highest, int32_t* row) except -1:
    cdef int word, overflow
    cdef long long value
    if size_of(given, 1) != n_words:
        return False
    if not is_sequence(given):
        return read_array_row(<cnp.ndarray>given, 0, n_words, highest, row)
    for word in range(n_words):
        number = item(given, word)
        if not PyLong_CheckExact(number):
            return False
        value = PyLong_AsLongLongAndOverflow(number, &overflow)
        if overflow or not -1 <= value <= highest:
            return False
        row[word] = <int32_t>value
    return True


cdef inline bint is_one_block(cnp.ndarray array, int n_words) noexcept:
    """Whether the rows can be read as one, as those of the commonest kind of array can."""
    return (
        cnp.PyArray_IS_C_CONTIGUOUS(array)
        and cnp.PyArray_ISSIGNED(array)
        and cnp.PyArray_ITEMSIZE(array) == 8
        and cnp.PyArray_DIM(array, 1) == n_words
    )


cdef bint read_rows(given, const Ballot* ballot, int64_t highest, int32_t* rows) except -1:
    """False unless `given` is a plain matrix of this shape, of integers from -1 to `highest`."""
    cdef ptrdiff_t parser
    cdef int n_words = ballot.n_words
    if size_of(given, 2) != ballot.n_parsers:
        return False
    if not is_sequence(given) and is_one_block(<cnp.ndarray>given, n_words):
        return copy_row(
            <const int64_t*>cnp.PyArray_DATA(<cnp.ndarray>given), 1, ballot.n_parsers * n_words,
            highest, rows,
        )
    for parser in range(ballot.n_parsers):
        if not (
            read_row(item(given, parser), n_words, highest, rows + parser * n_words)
            if is_sequence(given)
            else read_array_row(
                <cnp.ndarray>given, parser * cnp.PyArray_STRIDE(<cnp.ndarray>given, 0), n_words,
                highest, rows + parser * n_words,
            )
        ):
            return False
    return True


@cython.final
cdef class LabelCodes:
    """Codes for labels, with room for a fixed number. RESERVED has the first four."""

    cdef dict codes
    cdef list names
    cdef bytearray universal  # never resized, since calls read it without the GIL

    def __cinit__(self, Py_ssize_t room):
        self.codes, self.names, self.universal = {"_": -1}, [], bytearray(room + len(RESERVED))
        for name in RESERVED:
            self.add(name)

    cdef int add(self, str name) except -1:
        cdef int code = <int>len(self.names)
        self.names.append(name)
        self.universal[code] = name.partition(":")[0] in UNIVERSAL
        self.codes[name] = code
        return code

    cdef bint read(self, given, const Ballot* ballot, int32_t* row) except -1:
        """False unless `given` is plain rows of strings, of this shape."""
        cdef int parser, word, n_words = ballot.n_words
        cdef PyObject* code
        above = None
        if not is_sequence(given) or size_of(given, 2) != ballot.n_parsers:
            return False
        for parser in range(ballot.n_parsers):
            labels = item(given, parser)
            if not is_sequence(labels) or size_of(labels, 1) != n_words:
                return False
            for word in range(n_words):
                name = item(labels, word)
                if parser and name is item(above, word):
                    row[word] = row[word - n_words]
                elif PyUnicode_CheckExact(name):
                    code = PyDict_GetItem(self.codes, name)
                    row[word] = <object>code if code else self.add(name)
                else:
                    return False
            above, row = labels, row + n_words
        return True


# Kept between calls, since a loop gives the same few labels again and again.
cdef LabelCodes vocabulary = LabelCodes(0)


cdef LabelCodes read_labels(given, Call* call):
    """Returns the vocabulary of the labels, or None if they came as codes."""
    global vocabulary
    cdef Py_ssize_t n_votes = call.ballot.n_parsers * call.ballot.n_words
    cdef LabelCodes known
    for _ in range(2):
        if n_votes or not is_sequence(given):
            if read_rows(given, &call.ballot, INT32_MAX, call.label_votes):
                call.names = LabelSet(-1, -1, -1, -1, NULL, 0)
                return None
        if len(vocabulary.names) + n_votes > len(vocabulary.universal):
            vocabulary = LabelCodes(n_votes + SPARE_LABELS)
        known = vocabulary
        if known.read(given, &call.ballot, call.label_votes):
            call.names = LabelSet(0, 1, 2, 3, known.universal, <int32_t>len(known.names))
            return known
        given = check_label_columns(given, (call.ballot.n_parsers, call.ballot.n_words))
    raise InputError("the labels changed while they were being read")


cdef bint read_weights(given, int count, double* weights) except -1:
    """False unless `given` is plain numbers that are usable as weights."""
    cdef int parser
    if size_of(given, 1) != count:
        return False
    if is_sequence(given):
        for parser in range(count):
            weight = item(given, parser)
            if not (PyFloat_Check(weight) or PyLong_CheckExact(weight) and weight < 1e300):
                return False
            weights[parser] = weight if weight >= 0 else -1
    elif cnp.PyArray_ISINTEGER(<cnp.ndarray>given) or cnp.PyArray_ISFLOAT(<cnp.ndarray>given):
        given = contiguous(given, cnp.NPY_FLOAT64, 1, 1)
        memcpy(weights, cnp.PyArray_DATA(given), count * sizeof(double))
    else:
        return False
    return has_usable_weights(weights, count)


cdef int weigh_call(Call* call, given) except -1:
    cdef int parser, count = call.ballot.n_parsers, digits = weight_digits(call.ballot.rules)
    cdef size_t size = count * sizeof(double)
    if given is not None and not read_weights(given, count, call.weights):
        given = check_weights(given, [f"parser {parser + 1}" for parser in range(count)])
        read_weights(given, count, call.weights)
    if given is None:
        for parser in range(count):
            call.weights[parser] = 1
    elif count > MAX_REMEMBERED:
        make_exact(call.weights, count, digits)
    elif (
        remembered.count == count
        and remembered.digits == digits
        and not memcmp(remembered.given, call.weights, size)
    ):
        memcpy(call.weights, remembered.exact, size)
    else:
        remembered.count, remembered.digits = count, digits
        memcpy(remembered.given, call.weights, size)
        make_exact(call.weights, count, digits)
        memcpy(remembered.exact, call.weights, size)
    set_weights(&call.ballot, call.weights)
    return 0


cdef object int64_array(const int32_t* values, cnp.npy_intp count):
    result = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INT64, 0)
    cdef int64_t* cells = <int64_t*>cnp.PyArray_DATA(<cnp.ndarray>result)
    cdef ptrdiff_t index
    for index in range(count):
        cells[index] = values[index]
    return result


def vote(
    heads, weights=None, *, decoder="auto", ties="leftmost", labels=None, votes="heads",
    single_root=True,
):
    """Return the tree with the most votes, for one sentence.

    It gives what `aggregate` gives, and is made to be called inside a parser's loop.

    Parameters
    ----------
    heads : integers, (parsers, words)
        Each parser's HEAD column, with 0 for ROOT and -1 to abstain.
    weights : numbers, (parsers,), optional
        One per parser, 0 or more.
    labels : strings or integers, (parsers, words), optional
        Each parser's DEPREL column, with ``"_"`` or -1 for no label. Integers are only compared,
        so none of them is kept for the root.
    decoder, ties, votes, single_root
        As in `aggregate`.

    Returns
    -------
    int64 array, (words,)
        The HEAD column. With `labels`, a pair of it and the voted labels: a list of strings, or
        an array of integers.

    Examples
    --------
    >>> ensdep.vote([[2, 0, 2], [2, 0, 1], [3, 0, 2]]).tolist()
    [2, 0, 2]
    >>> ensdep.vote([[2, 0], [2, 0]], [1, 2], labels=[["obj", "root"], ["nsubj", "root"]])
    (array([2, 0]), ['nsubj', 'root'])
    """
    cdef Call call
    cdef Failure failure
    cdef int word, n_parsers = 0, n_words = 0
    cdef bint labelled = labels is not None
    cdef LabelCodes known = None
    cdef bint pairs = False
    # The defaults are known by identity, which spares looking them up.
    if decoder is "auto" and ties is "leftmost" and votes is "heads":  # no-cython-lint
        call.ballot.rules = VoteRules(AUTO, False, single_root)
    else:
        call.ballot.rules, pairs = rules_of(decoder, votes, ties, single_root), votes == "pairs"
    if pairs and not labelled:
        raise InputError("votes on (head, label) pairs need labels: give labels, or vote on heads")
    if not find_shape(heads, &n_parsers, &n_words):
        heads = as_head_columns(heads)
        n_parsers, n_words = heads.shape
    cdef double[SMALL_CALL] small
    cdef size_t size = call_bytes(n_parsers, n_words, labelled)
    cdef void* block = <void*>small if size <= sizeof(small) else PyMem_Malloc(size)
    if not block:
        raise MemoryError("not enough memory for the votes")
    try:
        lay_out(&call, block, n_parsers, n_words, labelled, pairs)
        if not read_rows(heads, &call.ballot, n_words, call.votes):
            if not read_rows(check_head_columns(heads), &call.ballot, n_words, call.votes):
                raise InputError("the heads changed while they were being read")
        if labelled:
            known = read_labels(labels, &call)
        weigh_call(&call, weights)
        run_tasks(run_call, &call, 1, 1, &failure)
        result = int64_array(call.heads, n_words)
        if not labelled:
            return result
        if known is None:
            return result, int64_array(call.labels, n_words)
        return result, [
            item(known.names, call.labels[word]) if call.labels[word] >= 0 else "_"
            for word in range(n_words)
        ]
    finally:
        if block != <void*>small:
            PyMem_Free(block)
