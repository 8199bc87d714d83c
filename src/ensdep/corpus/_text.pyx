"""The loops over the bytes of a corpus. Those on the way from file to file release the GIL."""

cimport cython
cimport numpy as cnp
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memset

from ensdep._decoders._core cimport current_kernels
from ensdep._decoders.arrays cimport int32s, int64s, uint8s

import numpy as np

from ..limits import MAX_LINE_BYTES, MAX_WORDS
from .formats.line_errors import LimitError, LineError, bad_byte, bad_head, bad_id

cnp.import_array()

# The loop over words is twice as fast in one piece, which compilers think too large to inline.
# Before 3.3, Cython's own inline functions call themselves, so they cannot be forced.
cdef extern from *:
    """
    #if defined(__GNUC__) && CYTHON_HEX_VERSION >= 0x03030000
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    #endif
    #if defined(__GNUC__)
    #define prefetch(address) __builtin_prefetch(address)
    #else
    #define prefetch(address) ((void)(address))
    #endif
    """
    void prefetch(const void* address) noexcept nogil

include "formats/buffers.pxi"
include "formats/lines.pxi"
include "formats/vocabulary.pxi"
include "formats/tokens.pxi"
include "formats/scan_columns.pxi"
include "formats/scan_heads.pxi"
include "formats/read_fields.pxi"
include "formats/render.pxi"
include "alignment/match.pxi"
include "alignment/diff.pxi"
