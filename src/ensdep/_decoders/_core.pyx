"""What every decoder shares. Each included file has one job."""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.number cimport PyIndex_Check
from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
    PyThread_type_lock,
)
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, copysign, fabs, frexp, ldexp
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t, uintptr_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memset
from libc.time cimport CLOCKS_PER_SEC, clock, clock_t

import os
import warnings

import numpy as np

from .batches import lengths_of, padded_heads, padded_scores
from .batches import place as place_of
from .tensors import as_array, like
from ..errors import InputError, NoTreeError
from ..limits import MAX_WORDS

cnp.import_array()

include "runtime.pxi"
include "scores.pxi"
include "masks.pxi"
include "batch.pxi"
include "trees.pxi"
