"""What every decoder shares. Each included file has one job."""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals, PyErr_Clear
from cpython.number cimport PyIndex_Check
from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
    PyThread_type_lock,
)
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memchr, memset
from libc.time cimport CLOCKS_PER_SEC, clock, clock_t

import os
import sys

import numpy as np

from .batches import check_size, is_list_of, padded_heads
from .batches import place as place_of
from .tensors import as_array, is_tensor, like, mode_tests
from ..errors import InputError, NoTreeError, warn
from ..limits import MAX_WORDS

cnp.import_array()


cdef extern from "core.h" nogil:
    const Kernels* ens_current_kernels()
    Workspace* ens_new_workspace()
    void ens_trim(Workspace*, size_t kept)
    void* ensdep_workspace_new(int max_words)
    void ensdep_workspace_free(void*)
    const char* ensdep_simd()
    const char* ensdep_simd_available(int rank)
    int ensdep_use_simd(const char* name)

    enum:
        HALF "ENS_HALF"
        BFLOAT "ENS_BFLOAT"
        SINGLE "ENS_SINGLE"
        DOUBLE "ENS_DOUBLE"

    ctypedef struct Matrix "ens_matrix":
        const char* data
        ptrdiff_t row_step, column_step
        int type

    ptrdiff_t find_bad_length "ens_find_bad_length"(const Batch*, int limit)
    ptrdiff_t find_bad_head "ens_find_bad_head"(const Batch*, int* word)
    ptrdiff_t packed_bytes "ens_packed_bytes"(const Batch*)
    void pack_scores "ens_pack_scores"(
        const Kernels*, Batch*, const Matrix*, ptrdiff_t step, bint is_list, void*
    )
    ptrdiff_t plan_decoding "ens_plan_decoding"(Decoding*, int* n_threads)
    int decode_chunk "ens_decode_chunk"(void*, Py_ssize_t, Workspace*) noexcept


include "runtime.pxi"
include "dlpack.pxi"
include "lengths.pxi"
include "scores.pxi"
include "batch.pxi"
include "trees.pxi"
