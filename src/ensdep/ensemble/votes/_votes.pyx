"""Counting votes and decoding them. Each included file has one job."""

cimport cython
cimport numpy as cnp
from cpython.dict cimport PyDict_GetItem
from cpython.float cimport PyFloat_Check
from cpython.list cimport PyList_CheckExact
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_GET_ITEM, PySequence_Fast_GET_SIZE
from cpython.tuple cimport PyTuple_CheckExact
from cpython.unicode cimport PyUnicode_CheckExact
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, fabs, floor, log10, pow, rint
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport (
    INT16_MAX,
    INT32_MAX,
    int16_t,
    int32_t,
    int64_t,
    uint8_t,
    uint32_t,
    uint64_t,
)
from libc.string cimport memcmp, memcpy, memset

from ..._decoders._core cimport (
    BAD_HEAD,
    BAD_SCORE,
    CHART,
    CYCLE,
    FALL_BACK,
    FLOAT32,
    FLOAT64,
    HEADS,
    INCOMPLETE,
    INDEX,
    INT16,
    INTERRUPTED,
    MANY_ROOTS,
    MATRIX,
    MAX_LANE_WORDS,
    NO_MEMORY,
    NON_PROJECTIVE,
    OK,
    UINT8,
    Failure,
    Group,
    Kernels,
    Sentence,
    Workspace,
    check_heads,
    check_offsets,
    contiguous,
    count_projective_roots,
    count_threads,
    current_kernels,
    decode_dpst,
    decode_eisner,
    decode_mst,
    find_plain_phrases,
    has_crossing,
    lanes_bytes,
    prefetch,
    reserve,
    run_tasks,
    shape_faults,
    should_stop,
    vote_chart_bytes,
    vote_range,
    vote_row,
    vote_unit,
)
from ..._decoders.arrays cimport doubles, int32s, int64s, uint8s
from ..._decoders.heap cimport Entry, heap_pop, heap_push, precedes

import numpy as np

from ..._decoders._core import tree_faults
from ...errors import InputError
from ...limits import MAX_PARSERS, MAX_WORDS
from .checks import (
    DECODERS,
    TIES,
    as_head_columns,
    check_head_columns,
    check_label_columns,
    check_options,
    check_weights,
)
from .relations import RESERVED, UNIVERSAL

cnp.import_array()

cdef int parser_limit = MAX_PARSERS, word_limit = MAX_WORDS
cdef dict decoder_codes = dict(zip(DECODERS, range(len(DECODERS))))
cdef dict tie_codes = dict(zip(TIES, range(len(TIES))))

include "weights.pxi"
include "ballots.pxi"
include "scores.pxi"
include "words.pxi"
include "labels.pxi"
include "winners.pxi"
include "greedy.pxi"
include "sentence.pxi"
include "batch.pxi"
include "counter.pxi"
include "vote.pxi"
