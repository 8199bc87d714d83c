"""The algorithms other than Eisner and DPST. Each included file holds one."""

cimport numpy as cnp
from libc.math cimport INFINITY, NAN, isnan
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memmove, memset

from ._core cimport (
    CHART,
    CYCLE,
    HEADS,
    INDEX,
    INTERRUPTED,
    MANY_ROOTS,
    MST_METHOD,
    NO_MEMORY,
    NO_TREE,
    OK,
    Batch,
    Failure,
    Masks,
    RealKernels,
    Sentence,
    Task,
    Workspace,
    count_threads,
    decode_batch,
    eisner_bytes,
    has_crossing,
    mst_bytes,
    place,
    raise_failure,
    read_batch,
    reserve,
    result_like,
    run_tasks,
    score_at,
    sentence_of,
    shape_faults,
    should_stop,
    useful_threads,
    widen,
)
from .arrays cimport data_of, doubles, int32s, int64s, uint8s
from .heap cimport Entry, heap_pop, heap_push, precedes

import numbers

import numpy as np

from .tensors import CaptureError, captured, is_tensor, like, values_like
from ..errors import InputError, NoTreeError
from ..limits import MAX_KBEST, MAX_KBEST_HEADS, MAX_SAMPLE_HEADS

cnp.import_array()

include "mst.pxi"
include "kbest_projective.pxi"
include "kbest_trees.pxi"
include "kbest.pxi"
include "marginals.pxi"
include "distributions.pxi"
include "gold.pxi"
include "floor.pxi"
