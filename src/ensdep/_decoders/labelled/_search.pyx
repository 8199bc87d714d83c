"""The search for a labelled tree, over a tensor of scores or over lists of candidates."""

cimport numpy as cnp
from cython cimport floating
from libc.math cimport INFINITY, fabs, floor
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from .._core cimport (
    BAD_SCORE,
    INDEX,
    INTERRUPTED,
    NO_MEMORY,
    NO_TREE,
    OK,
    Batch,
    Decoder,
    Failure,
    Masks,
    RealKernels,
    Sentence,
    Workspace,
    count_threads,
    current_kernels,
    decode_eisner,
    decode_mst,
    decode_sentence,
    lower_masks,
    prefetch,
    read_batch,
    reserve,
    run_tasks,
    score_at,
    sentence_of,
    should_stop,
    useful_threads,
)
from ..arrays cimport doubles, int32s, int64s, uint8s

cnp.import_array()

include "branch_and_bound.pxi"
include "candidates.pxi"
