# Reads further columns from a clean copy, for the jobs that ask for them.

cdef struct Request:
    int column, spare
    bint of_token  # a word in a multiword token takes the token's field
    int32_t token_code
    int32_t* codes
    Vocabulary names


cdef int read_chunk(
    Lines* lines, int id_column, int min_columns, Request* requests, Py_ssize_t n_requests,
    const uint8_t* multiword, Py_ssize_t* word, Py_ssize_t n_words,
) except -1 nogil:
    cdef const byte* readable = lines.text.start + lines.text.size
    cdef Line line
    cdef Kind kind
    cdef Request* request
    cdef Py_ssize_t i
    while next_line(lines, &line):
        kind = kind_of(&line, id_column, min_columns)
        if kind != WORD and kind != MULTIWORD_TOKEN or word[0] == n_words:
            continue
        for i in range(n_requests):
            request = requests + i
            if kind == MULTIWORD_TOKEN:
                if request.of_token:
                    request.token_code = code_of(
                        &request.names, either(&line, request.column, request.spare), readable
                    )
            elif request.of_token and multiword[word[0]]:
                request.codes[word[0]] = request.token_code
            elif lines.at <= lines.text.size - 16:
                request.codes[word[0]] = padded_code_of(
                    &request.names, either(&line, request.column, request.spare)
                )
            else:
                request.codes[word[0]] = code_of(
                    &request.names, either(&line, request.column, request.spare), readable
                )
        word[0] += kind == WORD
    return 0


def read_fields(tuple chunks, layout, list columns, multiword):
    """The codes and names of each ``(column, spare, of_token)``, in one pass."""
    cdef Py_ssize_t i, word = 0, n_words = len(multiword), n_requests = len(columns)
    cdef const uint8_t* inside = uint8s(multiword, n_words)
    cdef int id_column = layout.id, min_columns = layout.min_columns
    cdef Owner owner = Owner()
    cdef Lines lines
    make_room(&owner.memory, n_requests * sizeof(Request))
    cdef Request* requests = <Request*>owner.memory.data
    memset(requests, 0, n_requests * sizeof(Request))
    memset(&lines, 0, sizeof(lines))
    cdef list codes = [np.full(n_words, -1, np.int32) for _ in columns]
    try:
        for i in range(n_requests):
            requests[i].column, requests[i].spare, requests[i].of_token = columns[i]
            prepare(&requests[i].names, ())
            requests[i].codes = int32s(codes[i], n_words)
        for chunk in chunks:
            lines.text = bytes_of(chunk)
            seek(&lines, 0, 0)
            with nogil:
                read_chunk(
                    &lines, id_column, min_columns, requests, n_requests, inside, &word, n_words
                )
            PyErr_CheckSignals()
        return [(codes[i], names_in(&requests[i].names)) for i in range(n_requests)]
    finally:
        PyMem_RawFree(lines.index.data)
        for i in range(n_requests):
            free_vocabulary(&requests[i].names)


def read_comments(tuple chunks, layout, bytes key):
    """The codes and names of each sentence's ``# key = value``, with ``_`` where it has none."""
    cdef int id_column = layout.id, min_columns = layout.min_columns
    cdef Field wanted = bytes_of(key), value = BLANK, found
    cdef Owner codes = Owner()
    cdef Vocabulary names
    cdef Lines lines
    cdef Line line
    memset(&names, 0, sizeof(names))
    memset(&lines, 0, sizeof(lines))
    try:
        for chunk in chunks:
            lines.text = bytes_of(chunk)
            seek(&lines, 0, 0)
            while next_line(&lines, &line):
                if line.text.size == 0:
                    put_int32(&codes.memory, code_of(&names, value, line.text.start))
                    value = BLANK
                elif is_comment(&line, id_column, min_columns) and value.start == BLANK.start:
                    if has_key(line.text, wanted, &found) and found.size:
                        value = found
        return hand_over(&codes.memory, codes.memory.size // 4, cnp.NPY_INT32), names_in(&names)
    finally:
        PyMem_RawFree(lines.index.data)
        free_vocabulary(&names)
