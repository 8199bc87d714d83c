"""The distinct strings of a column, such as its labels or tags."""

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcmp

from ensdep.corpus._buffer cimport Field


@cython.final
cdef class Vocabulary:
    """Numbers strings in order of appearance. A small cache keeps most look-ups out of the dict."""

    def __cinit__(self):
        self.codes = {}

    cdef int32_t code(self, Field field) except -1:
        cdef uint32_t slot = 0
        cdef Py_ssize_t i
        for i in range(field.size):
            slot = (slot ^ field.start[i]) * 16777619u
        slot = (slot >> 12) % N_SLOTS
        if self.cached[slot].size != field.size or memcmp(
            self.cached[slot].start, field.start, field.size
        ):
            self.cached_code[slot] = self.codes.setdefault(
                field.start[:field.size], len(self.codes)
            )
            self.cached[slot] = field
        return self.cached_code[slot]

    cdef list names(self):
        return [name.decode("utf-8", "replace") for name in self.codes]
