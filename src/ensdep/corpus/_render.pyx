"""Turns the arrays of a corpus into the bytes of a file."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memchr, memcmp

from ensdep.corpus._buffer cimport (
    Buffer, Field, byte, is_blank, is_digit, prefix, put, put_byte, release, reserve
)

cdef bytes CONFIDENCE = b"Confidence="


cdef int put_number(Buffer* out, int64_t value) except -1:
    """Append a number in decimal, or ``_`` for a negative one."""
    cdef byte[20] digits
    cdef int first = 20
    if value < 0:
        return put_byte(out, c'_')
    while first == 20 or value:
        first -= 1
        digits[first] = c'0' + value % 10
        value //= 10
    return put(out, &digits[first], 20 - first)


cdef int put_name(
    Buffer* out, const int32_t[::1] codes, list names, Py_ssize_t word
) except -1:
    """Append a word's entry in a coded column, or ``_`` if it has none."""
    if codes is None or word >= codes.shape[0] or not 0 <= codes[word] < len(names):
        return put_byte(out, c'_')
    cdef bytes name = names[codes[word]]
    return put(out, <const char*>name, len(name))


cdef inline const byte* find(const byte* at, const byte* end, byte value) noexcept nogil:
    cdef const byte* found = <const byte*>memchr(at, value, end - at)
    return end if found == NULL else found


cdef int put_misc(Buffer* out, Field misc, double share) except -1:
    """Append MISC with ``Confidence=`` last, in place of any that it had."""
    cdef const byte* at = misc.start
    cdef const byte* end = at + misc.size
    cdef const byte* stop = at
    cdef const char* key = CONFIDENCE
    cdef Py_ssize_t key_size = len(CONFIDENCE)
    cdef int thousandths = <int>(1000 * share + 0.5) if 0 <= share <= 1 else 0
    while stop < end and not is_blank(misc):
        stop = find(at, end, c'|')
        if stop - at < key_size or memcmp(at, key, key_size):
            put(out, at, stop - at)
            put_byte(out, c'|')
        at = stop + 1
    put(out, key, key_size)
    put_byte(out, c'0' + thousandths // 1000)
    put_byte(out, c'.')
    put_byte(out, c'0' + thousandths // 100 % 10)
    put_byte(out, c'0' + thousandths // 10 % 10)
    return put_byte(out, c'0' + thousandths % 10)


def replace_parse(
    bytes data not None,
    int head_column,
    int label_column,
    const int32_t[::1] heads not None,
    const int32_t[::1] labels,
    list label_names not None,
    const double[::1] confidence,
):
    """Copy clean lines, with a new HEAD and DEPREL on each word, and any confidence in MISC."""
    cdef const byte* at = data
    cdef const byte* end = at + len(data)
    cdef const byte* copied = at
    cdef const byte* line_end
    cdef const byte* stop
    cdef Buffer out = Buffer(NULL, 0, 0)
    cdef Py_ssize_t word = 0
    cdef int column
    cdef int misc_column = -1 if confidence is None else 9
    cdef int last_column = max(head_column, label_column, misc_column)
    if confidence is not None and confidence.shape[0] != heads.shape[0]:
        raise ValueError("expected one confidence a word")
    try:
        reserve(&out, len(data) + len(data) // 8)
        while at < end:
            line_end = find(at, end, c'\n')
            stop = at
            while stop < line_end and is_digit(stop[0]):
                stop += 1
            if at < stop < line_end and stop[0] == c'\t':
                if word == heads.shape[0]:
                    raise ValueError("the text has more words than there are heads")
                column = 0
                while column < last_column and stop < line_end:
                    column += 1
                    at = stop = stop + 1
                    while stop < line_end and stop[0] != c'\t':
                        stop += 1
                    if column != head_column and column != label_column and column != misc_column:
                        continue
                    put(&out, copied, at - copied)
                    copied = stop
                    if column == head_column:
                        put_number(&out, heads[word])
                    elif column == label_column:
                        put_name(&out, labels, label_names, word)
                    else:
                        put_misc(&out, Field(at, stop - at), confidence[word])
                word += 1
                if word & 0xFFFF == 0:
                    PyErr_CheckSignals()
            at = line_end + (line_end < end)
        put(&out, copied, end - copied)
        return prefix(&out, out.size)
    finally:
        release(&out)


def bare_conllu(
    const int64_t[::1] lengths not None,
    const int32_t[::1] forms,
    list form_names not None,
    const int32_t[::1] pos,
    list pos_names not None,
):
    """CoNLL-U lines that hold only ID, FORM and UPOS."""
    cdef Buffer out = Buffer(NULL, 0, 0)
    cdef Py_ssize_t sentence, i, word = 0
    try:
        for sentence in range(lengths.shape[0]):
            PyErr_CheckSignals()
            for i in range(lengths[sentence]):
                put_number(&out, i + 1)
                put_byte(&out, c'\t')
                put_name(&out, forms, form_names, word)
                put(&out, b"\t_\t", 3)
                put_name(&out, pos, pos_names, word)
                put(&out, b"\t_\t_\t_\t_\t_\t_\n", 13)
                word += 1
            put_byte(&out, c'\n')
        return prefix(&out, out.size)
    finally:
        release(&out)


def head_list(
    const int32_t[::1] heads not None,
    const int64_t[::1] lengths not None,
    const int64_t[::1] numbers,
    byte separator,
):
    """One line a sentence: its number, unless ``numbers`` is None, and then its heads."""
    cdef Buffer out = Buffer(NULL, 0, 0)
    cdef Py_ssize_t sentence, i, word = 0
    if numbers is not None and numbers.shape[0] != lengths.shape[0]:
        raise ValueError("expected one number a sentence")
    try:
        for sentence in range(lengths.shape[0]):
            PyErr_CheckSignals()
            if lengths[sentence] > heads.shape[0] - word:
                raise ValueError("the sentences have more words than there are heads")
            if numbers is not None:
                put_number(&out, numbers[sentence])
            for i in range(lengths[sentence]):
                if i or numbers is not None:
                    put_byte(&out, separator)
                put_number(&out, heads[word])
                word += 1
            put_byte(&out, c'\n')
        return prefix(&out, out.size)
    finally:
        release(&out)


def gather(
    bytes data not None, const int64_t[::1] starts not None, const int64_t[::1] stops not None
):
    """Join ``data[starts[i]:stops[i]]`` over all ``i``."""
    cdef const byte* source = data
    cdef Buffer out = Buffer(NULL, 0, 0)
    cdef Py_ssize_t i
    try:
        for i in range(min(starts.shape[0], stops.shape[0])):
            if not 0 <= starts[i] <= stops[i] <= len(data):
                raise ValueError("a range lies outside the data")
            put(&out, source + starts[i], stops[i] - starts[i])
        return prefix(&out, out.size)
    finally:
        release(&out)
