"""A growing byte buffer, for output whose size is known only at the end."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

ctypedef unsigned char byte

# All zero is the empty buffer.
cdef struct Buffer:
    byte* data
    Py_ssize_t size
    Py_ssize_t capacity

# Bytes that something else owns.
cdef struct Field:
    const byte* start
    Py_ssize_t size


cdef inline int reserve(Buffer* buffer, Py_ssize_t extra) except -1:
    cdef Py_ssize_t capacity
    cdef byte* data
    if buffer.data != NULL and extra <= buffer.capacity - buffer.size:
        return 0
    if extra > PY_SSIZE_T_MAX // 4 - buffer.size:
        raise MemoryError
    capacity = max(buffer.size + extra, 2 * buffer.capacity, 256)
    data = <byte*>PyMem_Realloc(buffer.data, capacity)
    if data == NULL:
        raise MemoryError
    buffer.data = data
    buffer.capacity = capacity
    return 0


cdef inline int put(Buffer* buffer, const void* source, Py_ssize_t size) except -1:
    reserve(buffer, size)
    memcpy(buffer.data + buffer.size, source, size)
    buffer.size += size
    return 0


cdef inline int put_byte(Buffer* buffer, byte value) except -1:
    return put(buffer, &value, 1)


cdef inline int put_int32(Buffer* buffer, int32_t value) except -1:
    return put(buffer, &value, 4)


cdef inline int put_int64(Buffer* buffer, int64_t value) except -1:
    return put(buffer, &value, 8)


cdef inline bytes prefix(const Buffer* buffer, Py_ssize_t size):
    return PyBytes_FromStringAndSize(<const char*>buffer.data, size)


cdef inline void release(Buffer* buffer) noexcept:
    PyMem_Free(buffer.data)
    buffer.data = NULL
    buffer.size = buffer.capacity = 0


cdef inline bint is_digit(byte value) noexcept nogil:
    return c'0' <= value <= c'9'


cdef inline bint is_blank(Field field) noexcept nogil:
    return field.size == 0 or (field.size == 1 and field.start[0] == c'_')
