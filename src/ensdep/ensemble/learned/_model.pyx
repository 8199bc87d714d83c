"""The inner loops of the model: its features, and its networks.

A result has the same bytes on every machine. So each sum runs in one order, and nothing here calls
BLAS or libm.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..._decoders._core cimport LAYER_BLOCK, MAX_CATEGORIES, Kernels, Layer, current_kernels
from ..._decoders.arrays cimport data_of, doubles, floats, int32s, int64s

import numpy as np

cnp.import_array()

include "model/groups.pxi"
include "model/networks.pxi"
include "model/votes.pxi"
include "model/counts.pxi"
include "model/judge.pxi"
include "model/sheets.pxi"
include "model/arcs.pxi"
include "model/arc_features.pxi"
include "model/lemmas.pxi"
