# Lines and their fields. The vector layer indexes a window of the text at a time, which stays in
# the first-level cache while its lines are used.

cdef enum:
    WINDOW = 4096

cdef int64_t max_line_bytes = MAX_LINE_BYTES

cdef struct Line:
    Field text  # without its line feed
    const byte* origin  # of `stops`
    uint32_t* stops  # where each field ends, with the end of the line before at [-1]
    Py_ssize_t n_fields
    Py_ssize_t n_regular  # the bytes, line feed included, before a control character or padding
    bint is_utf8  # for certain; else it has to be checked

cdef struct Lines:
    Field text
    Py_ssize_t at  # where the next line starts
    int64_t number  # of the line last returned
    Growing index
    const byte* origin
    uint32_t* stops
    uint32_t* next_stop
    const uint32_t* next_end
    const uint32_t* last_end
    const uint32_t* irregular  # the next control character, padding or empty field, from `origin`
    int is_utf8


cdef inline void seek(Lines* lines, Py_ssize_t at, int64_t number) noexcept nogil:
    lines.at, lines.number = at, number
    lines.next_end = lines.last_end = NULL


cdef int index_window(Lines* lines) except -1 nogil:
    """Index the next whole lines. Return 0 if there is none."""
    cdef Field rest = after(lines.text, lines.at)
    cdef Py_ssize_t size = up_to(rest, c'\n').size + 1
    if size > rest.size:
        return 0
    if size > INT32_MAX // 16:
        raise MemoryError
    size = min(max(size, WINDOW), rest.size)
    make_room(&lines.index, 12 * (size + 65))
    cdef uint32_t* stops = <uint32_t*>lines.index.data + 1
    cdef uint32_t* ends = stops + size + 64
    cdef uint32_t* irregular = ends + size + 64
    (stops - 1)[0] = <uint32_t>-1
    lines.origin, lines.stops, lines.next_stop = rest.start, stops, stops
    lines.next_end, lines.irregular = ends, irregular
    lines.last_end = ends + current_kernels().index_lines(
        rest.start, size, stops, ends, irregular, &lines.is_utf8
    )
    return 1


cdef inline int next_line(Lines* lines, Line* line) except -1 nogil:
    """Give the next line that ends in a line feed, or return 0."""
    if lines.next_end == lines.last_end and not index_window(lines):
        return 0
    line.origin, line.stops = lines.origin, lines.next_stop
    lines.next_stop = lines.stops + lines.next_end[0]
    lines.next_end += 1
    cdef uint32_t feed = (lines.next_stop - 1)[0]
    line.n_fields = lines.next_stop - line.stops
    line.text.start = lines.text.start + lines.at
    line.text.size = lines.origin + feed - line.text.start
    line.is_utf8 = lines.is_utf8
    line.n_regular = min(lines.irregular[0], feed + 1u) - (line.text.start - lines.origin)
    while lines.irregular[0] <= feed:
        lines.irregular += 1
    lines.at += line.text.size + 1
    lines.number += 1
    return 1


cdef inline Field field_in(const Line* line, Py_ssize_t column) noexcept nogil:
    """A field that the line is known to have."""
    cdef uint32_t start = (line.stops + column - 1)[0] + 1u
    return Field(line.origin + start, line.stops[column] - start)


cdef inline Field field_at(const Line* line, Py_ssize_t column) noexcept nogil:
    """A field, or ``_`` if the line has no such column. The column -1 never exists."""
    return field_in(line, column) if <size_t>column < <size_t>line.n_fields else BLANK


cdef inline Field either(const Line* line, Py_ssize_t column, Py_ssize_t spare) noexcept nogil:
    cdef Field field = field_at(line, column)
    return field_at(line, spare) if is_blank(field) else field


cdef inline bint trim_ending(Line* line) noexcept nogil:
    """Take a carriage return and spaces off a line's end, if it is regular without them."""
    cdef Py_ssize_t size = line.text.size
    while size and line.text.start[size - 1] in b" \r":
        size -= 1
    if size == 0 or line.n_regular < size or line.text.start[size - 1] == c'\t':
        return False
    line.stops[line.n_fields - 1] -= line.text.size - size
    line.text.size = size
    return True


cdef Field trimmed(Field line) noexcept nogil:
    """A line without a BOM, outer spaces or a carriage return.

    Tabs stay, because they delimit empty fields, unless the line holds nothing else.
    """
    cdef Py_ssize_t i
    # Files joined with `cat` have a BOM in the middle.
    while starts_with(line, Field(<const byte*>b"\xef\xbb\xbf", 3)):
        line = after(line, 3)
    while line.size and line.start[line.size - 1] in b" \r":
        line.size -= 1
    line = unindented(line)
    for i in range(line.size):
        if line.start[i] not in b"\t \r":
            return line
    return Field(line.start, 0)


cdef inline Field unpadded(Field line) noexcept nogil:
    while line.size and line.start[line.size - 1] in b" \t\r":
        line.size -= 1
    return line


cdef bint is_markup(Field line) noexcept nogil:
    """Corpus tools put XML tags around sentences, and empty ones such as <g/> between words.

    Language models put Markdown's fences there.
    """
    return starts_with(line, Field(<const byte*>b"```", 3)) or (
        line.size > 2 and line.start[0] == c'<' and line.start[line.size - 1] == c'>'
    )


cdef bint is_in_quotes(Field field) noexcept nogil:
    """Whether a field stands between quotation marks, and any within it are doubled."""
    cdef Py_ssize_t i = 1
    if field.size < 2 or field.start[0] != c'"':
        return False
    while i < field.size - 1:
        if field.start[i] == c'"':
            i += 1
            if field.start[i] != c'"':
                return False
        i += 1
    return i == field.size - 1 and field.start[i] == c'"'


cdef int put_unquoted(Growing* out, Field line) except -1 nogil:
    """Append a line with each field that is in quotation marks taken out of them."""
    cdef Field field
    cdef Py_ssize_t i
    cdef bint quotes_all = line.size and line.start[0] == c'"'  # even empty fields
    make_room(out, line.size + 1)
    while line.size >= 0:
        field = up_to(line, c'\t')
        line = after(line, field.size + 1)
        if is_in_quotes(field) and (field.size > 2 or quotes_all):
            i = 1
            while i < field.size - 1:
                put_byte(out, field.start[i])
                i += 1 + (field.start[i] == c'"')
        else:
            put_field(out, field)
        if line.size >= 0:
            put_byte(out, c'\t')
    return 0


cdef Py_ssize_t n_text_bytes(Field line) noexcept nogil:
    """How far a line is UTF-8."""
    cdef const byte* at = line.start
    cdef Py_ssize_t i = 0, size, j
    cdef uint64_t eight
    while i < line.size:
        if i + 8 <= line.size:
            memcpy(&eight, at + i, 8)
            if not eight & 0x8080808080808080ULL:
                i += 8
                continue
        if at[i] < 0x80:
            i += 1
            continue
        size = 2 + (at[i] >= 0xE0) + (at[i] >= 0xF0)
        if not 0xC2 <= at[i] <= 0xF4 or i + size > line.size:
            return i
        for j in range(i + 1, i + size):
            if at[j] & 0xC0 != 0x80:
                return i
        # Overlong forms, surrogates, and code points past the last.
        j = at[i] << 8 | at[i + 1]
        if 0xE080 <= j < 0xE0A0 or 0xEDA0 <= j < 0xEE00 or 0xF080 <= j < 0xF090 or j >= 0xF490:
            return i
        i += size
    return i


cdef int refuse_line(const Line* line, int64_t number, Py_ssize_t n_good) except -1 with gil:
    if line.text.size > max_line_bytes:
        raise LimitError(number, max_line_bytes, "bytes in a line")
    raise bad_byte(number, line.text.start[n_good])


cdef inline int require_text(const Line* line, int64_t number) except -1 nogil:
    cdef Field text = line.text
    if line.n_regular < text.size:
        text = up_to(text, 0)
    if not line.is_utf8:
        text.size = n_text_bytes(text)
    if text.size < line.text.size or text.size > max_line_bytes:
        refuse_line(line, number, text.size)
    return 0


cdef inline bint is_digit(byte value) noexcept nogil:
    return c'0' <= value <= c'9'


cdef int64_t long_natural(Field field) noexcept nogil:
    cdef int64_t value = 0
    cdef Py_ssize_t i
    if not 0 < field.size <= 18:
        return -1
    for i in range(field.size):
        if not is_digit(field.start[i]):
            return -1
        value = 10 * value + (field.start[i] - c'0')
    return value


cdef inline int64_t natural(Field field) noexcept nogil:
    """The value of a run of digits, or -1 if it is anything else or too long."""
    if <size_t>(field.size - 1) > 1:
        return long_natural(field)
    # One digit or two, with no branch between them.
    cdef uint32_t tens = field.start[0] - c'0', units = field.start[field.size - 1] - c'0'
    if (tens > 9) | (units > 9):
        return -1
    return units + 10 * tens * (field.size - 1)


cdef inline int64_t integer(Field field) noexcept nogil:
    """As ``natural``, but also ``3.0``, as a table of floats is exported."""
    cdef int64_t value = natural(field)
    if value >= 0:
        return value
    while field.size and field.start[field.size - 1] == c'0':
        field.size -= 1
    if field.size and field.start[field.size - 1] == c'.':
        return long_natural(Field(field.start, field.size - 1))
    return -1


cdef str quoted(Field field):
    cdef str text = field.start[:min(field.size, 40)].decode("utf-8", "replace")
    return repr(text + "..." if field.size > 40 else text)


cdef enum Kind:
    SENTENCE_BREAK
    COMMENT
    WORD
    MULTIWORD_TOKEN
    EMPTY_NODE


cdef inline bint is_comment(const Line* line, int id_column, int min_columns) noexcept nogil:
    """Unless lines begin with an ID, a word may begin with ``#`` too."""
    return line.text.start[0] == c'#' and (id_column == 0 or line.n_fields < min_columns)


cdef inline Kind kind_of(const Line* line, int id_column, int min_columns) noexcept nogil:
    """What a line of a clean copy is."""
    if line.text.size == 0:
        return SENTENCE_BREAK
    if is_comment(line, id_column, min_columns):
        return COMMENT
    cdef Field id = field_at(line, id_column)
    if id.size < 3 or long_natural(id) >= 0:
        return WORD
    return MULTIWORD_TOKEN if up_to(id, c'-').size < id.size else EMPTY_NODE


cdef bint has_key(Field comment, Field key, Field* value) noexcept nogil:
    """Whether a comment is ``# key = value``, ``# key value`` or ``# key``."""
    cdef Field rest = unindented(after(comment, 1))
    if not starts_with(rest, key) or (rest.size > key.size and rest.start[key.size] not in b" ="):
        return False
    rest = unindented(after(rest, key.size))
    value[0] = unindented(after(rest, 1)) if rest.size and rest.start[0] == c'=' else rest
    return True
