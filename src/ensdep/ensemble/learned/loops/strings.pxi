# Loops over many byte strings. Each string is a row ``(start, stop)`` of ``spans`` in ``data``.
#
# `strings.Strings` makes the spans and keeps them within the data.

cdef struct Span:
    int64_t start
    int64_t stop

cdef struct View:
    const char* data
    Py_ssize_t size
    const Span* spans
    Py_ssize_t n_spans
    const int32_t* codes  # each row's string, if not NULL; a negative one counts from the end
    Py_ssize_t step  # 0 where one string serves every row
    char after
    Py_ssize_t n_after  # 0 or 1

cdef enum:
    MAX_COLUMNS = 16
    WIDE = 32  # one move of so many bytes is faster than a call for the exact size


cdef Span* spans_of(array) except? NULL:
    return <Span*>int64s(array, 2 * len(array))


cdef inline int64_t find_in(const char* data, Span span, char byte) noexcept nogil:
    cdef const char* found = <const char*>memchr(data + span.start, byte, span.stop - span.start)
    return found - data if found else span.stop


def split(bytes data not None, spans, char separator):
    """The spans of the pieces between separators, and the string that each is from."""
    cdef const char* text = data
    cdef const Span* given = spans_of(spans)
    cdef Py_ssize_t i = 0, count = 0, size = len(spans), room
    cdef Span rest = Span(0, 0)
    if size:
        rest = given[0]
    cdef Span* pieces
    cdef int64_t* owners
    found, owned = np.empty((0, 2), np.int64), np.empty(0, np.int64)
    while i < size:
        room = 2 * count + 2 * size + len(data) // 32 * (size == 1)
        found, owned = _enlarged(found, room), _enlarged(owned, room)
        pieces, owners = spans_of(found), int64s(owned, room)
        with nogil:
            while i < size and count < room:
                pieces[count] = Span(rest.start, find_in(text, rest, separator))
                owners[count], rest.start = i, pieces[count].stop + 1
                count += 1
                if rest.start > rest.stop:
                    i += 1
                    rest = given[min(i, size - 1)]
    return found[:count], owned[:count]


cdef _enlarged(array, Py_ssize_t size):
    larger = np.empty((size, *array.shape[1:]), np.int64)
    larger[:len(array)] = array
    return larger


def field(bytes data not None, spans, char separator, Py_ssize_t index):
    """The span of each string's piece with this index."""
    result = np.empty((len(spans), 2), np.int64)
    cdef const char* text = data
    cdef const Span* given = spans_of(spans)
    cdef Span* out = spans_of(result)
    cdef Py_ssize_t i, size = len(spans)
    with nogil:
        for i in range(size):
            out[i] = piece(text, given[i], separator, index)
    return result


cdef inline Span piece(const char* text, Span span, char byte, Py_ssize_t n) noexcept nogil:
    cdef int64_t at
    for at in range(span.start, span.stop):
        if text[at] == byte:
            if n == 0:
                return Span(span.start, at)
            n, span.start = n - 1, at + 1
    return span if n == 0 else Span(span.stop, span.stop)


def partition(bytes data not None, spans, char separator):
    """The spans of what stands before each string's first separator, and of what after."""
    result = np.empty((len(spans), 2), np.int64), np.empty((len(spans), 2), np.int64)
    cdef const char* text = data
    cdef const Span* given = spans_of(spans)
    cdef Span* before = spans_of(result[0])
    cdef Span* rest = spans_of(result[1])
    cdef Py_ssize_t i, size = len(spans)
    with nogil:
        for i in range(size):
            before[i] = piece(text, given[i], separator, 0)
            rest[i] = Span(min(before[i].stop + 1, given[i].stop), given[i].stop)
    return result


def strip(bytes data not None, spans, bytes removed not None):
    """The spans without any of the `removed` bytes at either end."""
    result = spans.copy()
    cdef const uint8_t* text = data
    cdef Span* out = spans_of(result)
    cdef Py_ssize_t i, size = len(spans)
    cdef uint8_t[256] is_removed
    memset(is_removed, 0, 256)
    for i in range(len(removed)):
        is_removed[(<const uint8_t*>removed)[i]] = True
    with nogil:
        for i in range(size):
            while out[i].start < out[i].stop and is_removed[text[out[i].start]]:
                out[i].start += 1
            while out[i].start < out[i].stop and is_removed[text[out[i].stop - 1]]:
                out[i].stop -= 1
    return result


cdef inline uint64_t mixed_in(uint64_t state, uint64_t value) noexcept nogil:
    state = (state ^ value) * MIX
    state = (state ^ state >> 32) * 0xD6E8FEB86659FD93ULL
    return state ^ state >> 32


def hashes(bytes data not None, spans):
    """63 bits of a hash of each string."""
    result = np.empty(len(spans), np.int64)
    cdef const uint8_t* text = data
    cdef const Span* given = spans_of(spans)
    cdef Py_ssize_t i, at, size = len(spans)
    cdef int64_t* out = int64s(result, size)
    cdef uint64_t state, eight
    with nogil:
        for i in range(size):
            at, state = given[i].start, mixed_in(1, given[i].stop - given[i].start)
            while at + 8 <= given[i].stop:
                memcpy(&eight, text + at, 8)
                at, state = at + 8, mixed_in(state, eight)
            eight = 0
            for at in range(at, given[i].stop):
                eight = eight << 8 | text[at]
            out[i] = <int64_t>(mixed_in(state, eight) >> 1)
    return result


cdef inline bint are_equal(const char* one, Span a, const char* other, Span b) noexcept nogil:
    return a.stop - a.start == b.stop - b.start and (
        memcmp(one + a.start, other + b.start, a.stop - a.start) == 0
    )


def equal(bytes data not None, spans, bytes other_data not None, other_spans):
    """Whether each string is the same as the other one in its row, or as the only other one."""
    result = np.empty(len(spans), bool)
    cdef const char* one = data
    cdef const char* other = other_data
    cdef Py_ssize_t i, size = len(spans), step = len(other_spans) != 1
    cdef const Span* ours = spans_of(spans)
    cdef const Span* theirs = <Span*>int64s(other_spans, 2 * size * step)
    cdef uint8_t* out = flags(result, size)
    with nogil:
        for i in range(size):
            out[i] = are_equal(one, ours[i], other, theirs[i * step])
    return result


def decimals(numbers):
    """The data and spans of numbers from 0 on, in digits."""
    cdef Py_ssize_t i, at, size = len(numbers)
    cdef const int64_t* number = int64s(numbers, size)
    cdef bytes data = bytes(20 * size + 2)
    result = np.empty((size, 2), np.int64)
    cdef char* text = data
    cdef Span* out = spans_of(result)
    cdef uint64_t rest
    with nogil:
        for i in range(size):
            at, rest = 20 * i + 20, number[i]
            while rest or at == 20 * i + 20:
                at -= 1
                text[at], rest = <char>(c'0' + rest % 10), rest // 10
            out[i] = Span(at, 20 * i + 20)
    return data, result


def integers(bytes data not None, spans):
    """The value of each string of 1 to 18 digits, and -1 for any other."""
    result = np.empty(len(spans), np.int64)
    cdef const char* text = data
    cdef const Span* given = spans_of(spans)
    cdef Py_ssize_t i, at, size = len(spans)
    cdef int64_t* out = int64s(result, size)
    cdef int64_t value
    with nogil:
        for i in range(size):
            at = given[i].start
            value = 0 if 0 < given[i].stop - at <= 18 else -1
            while value >= 0 and at < given[i].stop:
                value = 10 * value + (text[at] - c'0') if c'0' <= text[at] <= c'9' else -1
                at += 1
            out[i] = value
    return result


def join(list columns, Py_ssize_t size, bytes between not None, bytes end not None):
    """Each row of the ``(data, spans, codes or None)`` columns as one string, and `end` after it.

    A column of one string serves every row. Returns the bytes and the spans, which lack `end`.
    """
    cdef View[MAX_COLUMNS] views
    cdef Py_ssize_t i, k, total = 0, width = len(columns), gap = len(between), tail = len(end)
    if not 0 < width <= MAX_COLUMNS or max(gap, tail) > 1:
        raise ValueError("expected a few columns, and no more than a byte after each")
    for k, (data, spans, codes) in enumerate(columns):
        after = between if k < width - 1 else end
        if codes is None and len(spans) not in (1, size):
            raise ValueError("expected columns of one length")
        views[k] = View(
            <bytes?>data, len(data), spans_of(spans), len(spans), int32s(codes, size),
            len(spans) == size, (<const char*>after)[0], len(after),
        )
    result = np.empty((size, 2), np.int64)
    cdef Span* out = spans_of(result)
    cdef Span span
    cdef const View* view
    cdef Py_ssize_t n_bytes
    for k in range(width):
        with nogil:
            i = total_size(views[k], size)
        if i < 0:
            raise IndexError("a code stands for no string")
        total += i
    cdef bytes joined = PyBytes_FromStringAndSize(NULL, total + size * (gap * (width - 1) + tail))
    cdef char* first = joined
    cdef char* at = first
    cdef char* last = first + len(joined)
    with nogil:
        for i in range(size):
            out[i].start = at - first
            for k in range(width):
                view = &views[k]
                span = view.spans[row_in(view, i)]
                n_bytes = span.stop - span.start
                if n_bytes <= WIDE <= min(last - at, view.size - span.start):
                    memcpy(at, view.data + span.start, WIDE)
                else:
                    memcpy(at, view.data + span.start, n_bytes)
                # Without a separator, this byte is overwritten, or is the zero that ends the bytes.
                at[n_bytes] = view.after
                at += n_bytes + view.n_after
            out[i].stop = at - first - tail
    return joined, result


cdef inline Py_ssize_t row_in(const View* view, Py_ssize_t row) noexcept nogil:
    if view.codes:
        return view.codes[row] + view.n_spans * (view.codes[row] < 0)
    return row * view.step


cdef Py_ssize_t total_size(View view, Py_ssize_t n_rows) noexcept nogil:
    """-1 if a code is out of range."""
    cdef Py_ssize_t i, row, total = 0
    for i in range(n_rows):
        row = row_in(&view, i)
        if not is_below(row, view.n_spans):
            return -1
        total += view.spans[row].stop - view.spans[row].start
    return total


def grouped(bytes data not None, spans, owners, Py_ssize_t n_owners, bytes separator not None):
    """The data and spans of each owner's strings joined, with ``_`` for one that has none."""
    cdef Py_ssize_t i, size = len(spans), gap = len(separator), total = 64 + size * gap
    cdef const Span* given = spans_of(spans)
    cdef const int64_t* owner = int64s(owners, size)
    for i in range(size):
        if not (owner[i - 1] if i else 0) <= owner[i] < n_owners:
            raise ValueError("expected owners in order")
        total += given[i].stop - given[i].start
    cdef bytes joined = b"_" * total
    result = np.empty((n_owners, 2), np.int64)
    cdef Span* out = spans_of(result)
    cdef const char* text = data
    cdef const char* between = separator
    cdef char* first = joined
    cdef char* at = first + 1
    with nogil:
        for i in range(n_owners):
            out[i] = Span(0, 1)
        for i in range(size):
            if i and owner[i] == owner[i - 1]:
                at = put(at, between, gap)
            else:
                out[owner[i]].start = at - first
            at = put(at, text + given[i].start, given[i].stop - given[i].start)
            out[owner[i]].stop = at - first
    return joined, result


cdef inline char* put(char* at, const char* source, Py_ssize_t size) noexcept nogil:
    if size == 1:
        at[0] = source[0]
    elif size:
        memcpy(at, source, size)
    return at + size


def equal_rows(*columns):
    """For each row of the columns: how many equal rows stand before it, and the first of them."""
    cdef Py_ssize_t i, k, slot, size = len(columns[0]), width = len(columns)
    cdef Py_ssize_t mask = (<Py_ssize_t>2 << int(size).bit_length()) - 1
    cdef const int64_t* values[MAX_COLUMNS]
    if width > MAX_COLUMNS:
        raise ValueError("expected a few columns")
    arrays = [np.ascontiguousarray(each, np.int64) for each in columns]
    for k in range(width):
        values[k] = int64s(arrays[k], size)
    result, table = np.empty((2, size), np.int64), np.zeros(mask + 1, np.int64)
    cdef int64_t* rank = int64s(result, 2 * size)
    cdef int64_t* first = rank + size
    cdef int64_t* latest = int64s(table, mask + 1)  # rows, from 1
    cdef uint64_t state
    with nogil:
        for i in range(size):
            state = 0
            for k in range(width):
                state = mixed_in(state, values[k][i])
            slot, k = state & mask, 0
            while latest[slot] and k < width:
                if values[k][latest[slot] - 1] == values[k][i]:
                    k += 1
                else:
                    slot, k = (slot + 1) & mask, 0
            rank[i], first[i] = 0, i
            if latest[slot]:
                rank[i], first[i] = rank[latest[slot] - 1] + 1, first[latest[slot] - 1]
            latest[slot] = i + 1
    return result[0], result[1]


def spacing(bytes data not None, spans, positions, bytes characters not None):
    """Where sentences that begin at `positions` of the `characters` have spaces.

    At each position, 1 stands for no space, -1 for one, and 0 for unknown. A sentence tells nothing
    beyond the first place where it has other characters.
    """
    cdef Py_ssize_t i, at, width, size = len(spans), length = len(characters)
    result = np.zeros(length + 1, np.int64)
    cdef const char* text = data
    cdef const char* letters = characters
    cdef const Span* given = spans_of(spans)
    cdef const int64_t* first = int64s(positions, size)
    cdef int64_t* out = int64s(result, length + 1)
    cdef int64_t position
    with nogil:
        for i in range(size):
            at, position = given[i].start, first[i]
            while at < given[i].stop and 0 <= position < length:
                width = space_width(<const uint8_t*>text + at, given[i].stop - at)
                if width:
                    out[position], at = -1, at + width
                elif text[at] == letters[position]:
                    out[position] += out[position] == 0 and position > first[i]
                    at, position = at + 1, position + 1
                else:
                    break
    return result


cdef inline Py_ssize_t space_width(const uint8_t* text, Py_ssize_t size) noexcept nogil:
    """The bytes of a tab or a character of Unicode's category Zs, or else 0."""
    if text[0] < 0xC2 or size < 2:
        return text[0] in b" \t"
    if text[0] == 0xC2 or size < 3:
        return 2 * (text[0] == 0xC2 and text[1] == 0xA0)
    cdef int64_t three = text[0] << 16 | text[1] << 8 | text[2]
    return 3 * (0xE28080 <= three <= 0xE2808A or three in (0xE19A80, 0xE280AF, 0xE2819F, 0xE38080))
