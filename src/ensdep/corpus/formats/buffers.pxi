# Memory that grows without the GIL, and views of other objects' bytes.

ctypedef unsigned char byte

# Bytes that something else owns.
cdef struct Field:
    const byte* start
    Py_ssize_t size

# Padded, so that sixteen bytes can be loaded at once.
cdef Field BLANK = Field(<const byte*>b"_               ", 1)

# All zero is the empty one.
cdef struct Growing:
    byte* data
    Py_ssize_t size
    Py_ssize_t capacity


cdef int enlarge(Growing* memory, Py_ssize_t extra) except -1 nogil:
    cdef Py_ssize_t capacity = max(memory.size + extra, 2 * memory.capacity, 64)
    cdef byte* data = NULL
    if extra < PY_SSIZE_T_MAX // 4 - memory.size:
        data = <byte*>PyMem_RawRealloc(memory.data, capacity)
    if data == NULL:
        raise MemoryError
    memory.data, memory.capacity = data, capacity
    return 0


cdef inline int make_room(Growing* memory, Py_ssize_t extra) except -1 nogil:
    return enlarge(memory, extra) if extra >= memory.capacity - memory.size else 0


cdef inline int put(Growing* memory, const void* source, Py_ssize_t size) except -1 nogil:
    make_room(memory, size)
    memcpy(memory.data + memory.size, source, size)
    memory.size += size
    return 0


cdef inline int put_field(Growing* memory, Field field) except -1 nogil:
    return put(memory, field.start, field.size)


cdef inline int put_byte(Growing* memory, byte value) except -1 nogil:
    return put(memory, &value, 1)


cdef inline int put_int32(Growing* memory, int32_t value) except -1 nogil:
    return put(memory, &value, 4)


cdef inline int put_int64(Growing* memory, int64_t value) except -1 nogil:
    return put(memory, &value, 8)


cdef bytes copy_of(const Growing* memory):
    return PyBytes_FromStringAndSize(<const char*>memory.data, memory.size)


@cython.final
@cython.auto_pickle(False)
cdef class Owner:
    """Frees its memory once nothing refers to it."""

    cdef Growing memory

    def __dealloc__(self):
        PyMem_RawFree(self.memory.data)


cdef hand_over(Growing* memory, cnp.npy_intp count, int dtype):
    """A read-only array that takes the memory over."""
    cdef Owner owner = Owner()
    make_room(memory, 0)
    owner.memory = memory[0]
    memory[0] = Growing(NULL, 0, 0)
    cdef cnp.ndarray array = cnp.PyArray_SimpleNewFromData(1, &count, dtype, owner.memory.data)
    cnp.set_array_base(array, owner)
    cnp.PyArray_CLEARFLAGS(array, cnp.NPY_ARRAY_WRITEABLE)
    return array


cdef new_array(cnp.npy_intp count, int dtype):
    return cnp.PyArray_EMPTY(1, &count, dtype, False)


cdef Field bytes_of(data) except *:
    """The contents of bytes, a memoryview or an array, which the caller keeps alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(data, &view, PyBUF_SIMPLE)
    cdef Field field = Field(<const byte*>view.buf, view.len)
    PyBuffer_Release(&view)
    return field


cdef inline bint is_blank(Field field) noexcept nogil:
    return field.size == 1 and field.start[0] == c'_'


cdef inline bint starts_with(Field field, Field start) noexcept nogil:
    return field.size >= start.size and memcmp(field.start, start.start, start.size) == 0


cdef inline Field after(Field field, Py_ssize_t n_bytes) noexcept nogil:
    return Field(field.start + n_bytes, field.size - n_bytes)


cdef inline Field unindented(Field field) noexcept nogil:
    while field.size and field.start[0] == c' ':
        field = after(field, 1)
    return field


cdef inline Field up_to(Field field, byte separator) noexcept nogil:
    cdef const byte* found = <const byte*>memchr(field.start, separator, field.size)
    return Field(field.start, found - field.start) if found else field


def gather(data, starts, stops):
    """Join ``data[starts[i]:stops[i]]`` over all ``i``."""
    cdef Field source = bytes_of(data)
    cdef Py_ssize_t i, size = 0, count = len(starts)
    cdef const int64_t* first = int64s(starts, count)
    cdef const int64_t* last = int64s(stops, len(stops))
    count = min(count, len(stops))
    for i in range(count):
        if not 0 <= first[i] <= last[i] <= source.size:
            raise ValueError("a range lies outside the data")
        size += last[i] - first[i]
    cdef bytes result = PyBytes_FromStringAndSize(NULL, size)
    cdef char* out = result
    for i in range(count):
        memcpy(out, source.start + first[i], last[i] - first[i])
        out += last[i] - first[i]
    return result
