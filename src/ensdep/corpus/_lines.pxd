"""What the two scanners share: lines, numbers, and the place that an error names."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t
from libc.string cimport memchr

from ensdep.corpus._buffer cimport Field, byte, is_digit


cdef struct Lines:
    const byte* at
    const byte* end
    int64_t number  # of the line last returned
    Py_ssize_t raw_size  # of that line, before trimming


cdef inline int next_line(Lines* lines, Field* line) except -1:
    """Give the next line without its ending, a BOM or outer spaces; return 0 at the end.

    Tabs stay, because they delimit empty fields, unless the line holds nothing else.
    """
    cdef const byte* start = lines.at
    cdef const byte* stop
    cdef const byte* probe
    if start == lines.end:
        return 0
    stop = <const byte*>memchr(start, c'\n', lines.end - start)
    if stop == NULL:
        stop = lines.at = lines.end
    else:
        lines.at = stop + 1
    lines.number += 1
    lines.raw_size = stop - start
    if lines.number & 0xFFFF == 0:
        PyErr_CheckSignals()
    # Files joined with `cat` have a BOM in the middle.
    while stop - start >= 3 and start[0] == 0xEF and start[1] == 0xBB and start[2] == 0xBF:
        start += 3
    while stop > start and ((stop - 1)[0] == c'\r' or (stop - 1)[0] == c' '):
        stop -= 1
    while start < stop and start[0] == c' ':
        start += 1
    probe = start
    while probe < stop and (probe[0] == c'\t' or probe[0] == c' ' or probe[0] == c'\r'):
        probe += 1
    line.start = start
    line.size = 0 if probe == stop else stop - start
    return 1


cdef inline int64_t natural(const byte* start, Py_ssize_t size) noexcept nogil:
    """The value of a run of digits, or -1 if it is anything else or too long."""
    cdef int64_t value = 0
    cdef Py_ssize_t i
    if not 0 < size <= 18:
        return -1
    for i in range(size):
        if not is_digit(start[i]):
            return -1
        value = 10 * value + (start[i] - c'0')
    return value


cdef inline int64_t whole(Field field) noexcept nogil:
    """As ``natural``, but also ``3.0``, as a table of floats is exported."""
    cdef int64_t value = natural(field.start, field.size)
    if value >= 0:
        return value
    while field.size and field.start[field.size - 1] == c'0':
        field.size -= 1
    if field.size and field.start[field.size - 1] == c'.':
        return natural(field.start, field.size - 1)
    return -1


cdef inline str quoted(Field field):
    cdef str text = field.start[:min(field.size, 40)].decode("utf-8", "replace")
    return repr(text + "..." if field.size > 40 else text)
