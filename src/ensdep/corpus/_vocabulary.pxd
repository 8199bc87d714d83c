cimport cython
from libc.stdint cimport int32_t

from ensdep.corpus._buffer cimport Field

cdef enum:
    N_SLOTS = 1024


@cython.final
cdef class Vocabulary:
    cdef dict codes
    cdef Field cached[N_SLOTS]
    cdef int32_t cached_code[N_SLOTS]

    cdef int32_t code(self, Field field) except -1
    cdef list names(self)
