"""Loops over many byte strings. Each string is a row ``(start, stop)`` of ``spans`` in ``data``.

`strings.Strings` makes the spans and keeps them within the data.
"""

cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy

from ...._decoders.arrays cimport int64s, uint8s

import numpy as np

cnp.import_array()

cdef struct Span:
    int64_t start
    int64_t stop

cdef struct View:
    const char* data
    Py_ssize_t size
    const Span* spans
    Py_ssize_t step  # 0 where one string serves every row

cdef enum:
    MAX_COLUMNS = 16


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
    cdef Span rest = given[0] if size else Span(0, 0)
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
    """The span of each string's piece with this index, which may count from the end."""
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
    return from_end(text, span, byte, -1 - n) if n < 0 else from_start(text, span, byte, n)


cdef inline Span from_start(const char* text, Span span, char byte, Py_ssize_t n) noexcept nogil:
    cdef int64_t at
    for at in range(span.start, span.stop):
        if text[at] == byte:
            if n == 0:
                return Span(span.start, at)
            n, span.start = n - 1, at + 1
    return span if n == 0 else Span(span.stop, span.stop)


cdef inline Span from_end(const char* text, Span span, char byte, Py_ssize_t n) noexcept nogil:
    cdef int64_t at
    for at in range(span.stop - 1, span.start - 1, -1):
        if text[at] == byte:
            if n == 0:
                return Span(at + 1, span.stop)
            n, span.stop = n - 1, at
    return span if n == 0 else Span(span.start, span.start)


def filled_fields(bytes data not None, spans, Py_ssize_t index):
    """As `field` between tabs, but only those that are neither empty nor ``_``, and their rows."""
    found, rows = np.empty((len(spans), 2), np.int64), np.empty(len(spans), np.int64)
    cdef const char* text = data
    cdef const Span* given = spans_of(spans)
    cdef Span* out = spans_of(found)
    cdef Py_ssize_t i, count = 0, size = len(spans)
    cdef int64_t* row = int64s(rows, size)
    with nogil:
        for i in range(size):
            out[count], row[count] = piece(text, given[i], c'\t', index), i
            count += out[count].stop - out[count].start > (text[out[count].start] == c'_')
    return found[:count], rows[:count]


def strip(bytes data not None, spans, bytes removed not None):
    """The spans without any of the `removed` bytes at either end."""
    result = spans.copy()
    cdef const char* text = data
    cdef const char* listed = removed
    cdef Span* out = spans_of(result)
    cdef Py_ssize_t i, size = len(spans), count = len(removed)
    with nogil:
        for i in range(size):
            while out[i].start < out[i].stop and memchr(listed, text[out[i].start], count):
                out[i].start += 1
            while out[i].start < out[i].stop and memchr(listed, text[out[i].stop - 1], count):
                out[i].stop -= 1
    return result


def starts_with(bytes data not None, spans, bytes prefix not None):
    result = np.empty(len(spans), np.uint8)
    cdef const char* text = data
    cdef const char* wanted = prefix
    cdef const Span* given = spans_of(spans)
    cdef Py_ssize_t i, size = len(spans), width = len(prefix)
    cdef uint8_t* out = uint8s(result, size)
    with nogil:
        for i in range(size):
            out[i] = given[i].stop - given[i].start >= width and (
                width == 0 or text[given[i].start] == wanted[0]
                and memcmp(text + given[i].start, wanted, width) == 0
            )
    return result.view(bool)


def hashes(bytes data not None, spans):
    """63 bits of each string's FNV-1a hash, which is the same on every platform."""
    result = np.empty(len(spans), np.int64)
    cdef const char* text = data
    cdef const Span* given = spans_of(spans)
    cdef Py_ssize_t i, at, size = len(spans)
    cdef int64_t* out = int64s(result, size)
    cdef uint64_t value
    with nogil:
        for i in range(size):
            value = 0xCBF29CE484222325ULL
            for at in range(given[i].start, given[i].stop):
                value = (value ^ <uint8_t>text[at]) * 0x100000001B3ULL
            out[i] = <int64_t>((value ^ value >> 63) & 0x7FFFFFFFFFFFFFFFULL)
    return result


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
    """Each row of the ``(data, spans)`` columns as one string, and `end` after it.

    A column of one string serves every row. Returns the bytes and the spans, which lack `end`.
    """
    cdef View[MAX_COLUMNS] views
    cdef Py_ssize_t i, k, total = 0, width = len(columns), gap = len(between), tail = len(end)
    if not 0 < width <= MAX_COLUMNS or any([len(each[1]) not in (1, size) for each in columns]):
        raise ValueError("expected a few columns of one length")
    for k, (data, spans) in enumerate(columns):
        views[k] = View(<bytes?>data, len(data), spans_of(spans), len(spans) == size)
    result = np.empty((size, 2), np.int64)
    cdef Span* out = spans_of(result)
    cdef Span span
    cdef const char* separator = between
    cdef const char* ending = end
    with nogil:
        for k in range(width):
            for i in range(size):
                span = views[k].spans[i * views[k].step]
                total += span.stop - span.start
    cdef bytes joined = PyBytes_FromStringAndSize(NULL, total + size * (gap * (width - 1) + tail))
    cdef char* first = joined
    cdef char* at = first
    cdef char* last = first + len(joined)
    with nogil:
        for i in range(size):
            out[i].start = at - first
            for k in range(width):
                span = views[k].spans[i * views[k].step]
                at = put(at, separator, gap if k else 0)
                if span.stop - span.start <= 16 <= min(last - at, views[k].size - span.start):
                    # One wide move is faster than a call for the exact size.
                    memcpy(at, views[k].data + span.start, 16)
                    at += span.stop - span.start
                else:
                    at = put(at, views[k].data + span.start, span.stop - span.start)
            out[i].stop = at - first
            at = put(at, ending, tail)
    return joined, result


cdef inline char* put(char* at, const char* source, Py_ssize_t size) noexcept nogil:
    if size == 1:
        at[0] = source[0]
    elif size:
        memcpy(at, source, size)
    return at + size


def occurrences(codes):
    """How many earlier entries have each one's code, which is a small number from 0."""
    cdef Py_ssize_t i, size = len(codes)
    if codes.min(initial=0) < 0:
        raise ValueError("expected codes from 0")
    counts, result = np.zeros(codes.max(initial=0) + 1, np.int64), np.empty(size, np.int64)
    cdef const int64_t* code = int64s(codes, size)
    cdef int64_t* count = int64s(counts, 0)
    cdef int64_t* out = int64s(result, size)
    with nogil:
        for i in range(size):
            out[i] = count[code[i]]
            count[code[i]] += 1
    return result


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
