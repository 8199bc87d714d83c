"""Scanner for head lists: one sentence a line, with or without a leading sentence number."""

from libc.stdint cimport int32_t, int64_t

from ensdep.corpus._buffer cimport Buffer, Field, byte, prefix, put_int32, put_int64, release
from ensdep.corpus._lines cimport Lines, next_line, quoted, whole

import numpy as np

from ..limits import MAX_WORDS
from .faults import LineError, bad_head, too_many


cdef inline bint next_field(Field* line, Field* field) noexcept nogil:
    """Cut the first field off a line. Two commas or two tabs in a row hold an empty field."""
    cdef const byte* at = line.start
    cdef const byte* end = at + line.size
    field[0] = Field(at, 0)
    if at == end:
        return False
    while at < end and at[0] not in b" \t,":
        at += 1
    field.size = at - field.start
    while at < end and at[0] == c' ':
        at += 1
    if at < end and at[0] in b"\t,":
        at += 1
    while at < end and at[0] == c' ':
        at += 1
    line[0] = Field(at, end - at)
    return True


cdef Py_ssize_t put_heads(
    Buffer* heads, Field line, int64_t number, bint lenient, Py_ssize_t max_words
) except -1:
    """Append the heads on one line, and return how many there are."""
    cdef Py_ssize_t word, n_words = 0
    cdef Field field, rest = line
    cdef int64_t head
    while next_field(&rest, &field):
        n_words += 1
    if n_words > max_words:
        raise too_many(number, max_words, "words in a sentence")
    for word in range(1, n_words + 1):
        next_field(&line, &field)
        head = whole(field)
        if not 0 <= head <= n_words:
            if not lenient:
                raise bad_head(number, word, quoted(field), n_words)
            head = -1
        put_int32(heads, <int32_t>head)
    return n_words


def scan_heads(
    bytes data not None,
    *,
    bint numbered,
    int64_t lines_before=0,
    bint lenient=True,
    Py_ssize_t max_line=1 << 30,
):
    """Scan whole lines. Blank lines and comments are passed over."""
    cdef const byte* start = data
    cdef Lines lines = Lines(start, start + len(data), lines_before, 0)
    cdef Buffer heads = Buffer(NULL, 0, 0), sentences = Buffer(NULL, 0, 0)
    cdef Py_ssize_t max_words = MAX_WORDS
    cdef int64_t number = 0
    cdef Field line, field
    try:
        while next_line(&lines, &line):
            if lines.raw_size > max_line:
                raise too_many(lines.number, max_line, "bytes in a line")
            # A spreadsheet pads short rows with separators.
            while line.size and line.start[line.size - 1] in b" \t,\r":
                line.size -= 1
            while line.size and line.start[0] in b" \t":
                line = Field(line.start + 1, line.size - 1)
            # A spreadsheet's #N/A is no comment.
            if line.size == 0 or line.start[0] == c'#' and (
                line.size == 1 or line.start[1] in b" #"
            ):
                continue
            if line.start[0] == c'[' and line.start[line.size - 1] == c']':
                line = Field(line.start + 1, line.size - 2)
                while line.size and line.start[0] == c' ':
                    line = Field(line.start + 1, line.size - 1)
            if numbered:
                next_field(&line, &field)
                number = whole(field)
                if number < 0:
                    raise LineError(
                        lines.number, f"expected a sentence number, found {quoted(field)}"
                    )
            put_int64(&sentences, put_heads(&heads, line, lines.number, lenient, max_words))
            put_int64(&sentences, number)
            put_int64(&sentences, lines.number)
        table = np.frombuffer(prefix(&sentences, sentences.size), np.int64).reshape(-1, 3)
        return {
            "n_lines": lines.number,
            "heads": np.frombuffer(prefix(&heads, heads.size), np.int32),
            "lengths": table[:, 0],
            "numbers": table[:, 1].copy(),
            "lines": table[:, 2],
        }
    finally:
        release(&heads)
        release(&sentences)
