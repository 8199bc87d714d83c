"""A token's part of the running text that files are aligned by: its bytes, less any spaces."""

from libc.stdint cimport int32_t, uint32_t

from ensdep.corpus._buffer cimport Buffer, Field, byte, reserve


cdef inline Py_ssize_t space_size(const byte* at, Py_ssize_t left) noexcept nogil:
    """The bytes in the space character (Unicode's category Zs) at ``at``, or 0."""
    cdef uint32_t three
    if at[0] < 0xC2:
        return at[0] == c' '
    if at[0] == 0xC2:
        return 2 if left >= 2 and at[1] == 0xA0 else 0
    if left < 3:
        return 0
    three = (<uint32_t>at[0] << 16) | (<uint32_t>at[1] << 8) | at[2]
    if 0xE28080 <= three <= 0xE2808A or three in (0xE19A80, 0xE280AF, 0xE2819F, 0xE38080):
        return 3
    return 0


cdef inline int32_t put_token(Buffer* characters, Field form) except -1:
    """Append a token without its spaces, and return its bytes: at least one."""
    cdef Py_ssize_t i = 0, width = 0, skip
    reserve(characters, form.size + 1)
    cdef byte* out = characters.data + characters.size
    while i < form.size:
        skip = space_size(form.start + i, form.size - i)
        if skip:
            i += skip
        else:
            out[width] = form.start[i]
            width += 1
            i += 1
    if width == 0:
        out[0] = c'_'
        width = 1
    characters.size += width
    return <int32_t>width
