# The scanner for head lists: one sentence a line, with or without a leading sentence number.

cdef inline bint next_head(Field* line, Field* field) noexcept nogil:
    """Cut the first field off a line. Two commas or two tabs in a row hold an empty field."""
    field[0] = Field(line.start, 0)
    if line.size == 0:
        return False
    while field.size < line.size and line.start[field.size] not in b" \t,;":
        field.size += 1
    line[0] = unindented(after(line[0], field.size))
    if line.size and line.start[0] in b"\t,;":
        line[0] = unindented(after(line[0], 1))
    return True


cdef Py_ssize_t put_heads(Growing* heads, Field line, int64_t number, bint drops) except -1:
    """Append the heads on one line, and return how many there are."""
    cdef Py_ssize_t word, n_words = 0
    cdef Field field, rest = line
    cdef int64_t head
    while next_head(&rest, &field):
        n_words += 1
    for word in range(1, n_words + 1):
        next_head(&line, &field)
        head = integer(field)
        if not 0 <= head <= n_words:
            if not drops:
                raise bad_head(number, word, quoted(field), n_words)
            head = -1
        put_int32(heads, <int32_t>head)
    return n_words


cdef bint find_heads(Field* line) noexcept nogil:
    """Narrow a line to its heads. False for a blank line, a comment or markup."""
    cdef Field text = trimmed(line[0])
    # A spreadsheet pads short rows with separators.
    while text.size and text.start[text.size - 1] in b" \t,;\r":
        text.size -= 1
    while text.size and text.start[0] in b" \t":
        text = after(text, 1)
    # A spreadsheet's #N/A is no comment.
    if text.size == 0 or text.start[0] == c'#' and (text.size == 1 or text.start[1] in b" #"):
        return False
    if is_markup(text):
        return False
    if text.start[0] == c'[' and text.start[text.size - 1] == c']':
        text = unindented(Field(text.start + 1, text.size - 2))
    line[0] = text
    return True


def scan_heads(
    data, *, bint numbered, int64_t lines_before=0, bint drops_heads=True, bint lenient=False
):
    """Scan the lines that end in a line feed. ``faults`` are as in ``scan_columns``."""
    cdef Owner heads = Owner(), sentences = Owner()
    cdef Lines lines
    cdef Line line
    cdef Field field
    cdef int64_t number = 0
    cdef list faults = []
    memset(&lines, 0, sizeof(lines))
    lines.text, lines.number = bytes_of(data), lines_before
    try:
        while next_line(&lines, &line):
            try:
                require_text(&line, lines.number)
                if not find_heads(&line.text):
                    continue
                if numbered:
                    next_head(&line.text, &field)
                    number = integer(field)
                    if number < 0:
                        raise LineError(
                            lines.number, f"expected a sentence number, found {quoted(field)}"
                        )
            except LineError as error:
                if not lenient or isinstance(error, LimitError):
                    raise
                faults.append((error.line, error.cause))
                continue
            n_words = put_heads(&heads.memory, line.text, lines.number, drops_heads)
            put_int64(&sentences.memory, n_words)
            put_int64(&sentences.memory, number)
            put_int64(&sentences.memory, lines.number)
    finally:
        PyMem_RawFree(lines.index.data)
    return {
        "n_bytes": lines.at,
        "n_lines": lines.number,
        "faults": faults,
        "heads": hand_over(&heads.memory, heads.memory.size // 4, cnp.NPY_INT32),
        "sentences": hand_over(&sentences.memory, sentences.memory.size // 8, cnp.NPY_INT64),
    }
