"""The loops over the words and lines of a passage. Each part serves the module of its name."""

cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memset

from ..._decoders.arrays cimport data_of, doubles, int32s, int64s, uint8s

import numpy as np

cnp.import_array()

include "loops/codes.pxi"
include "loops/strings.pxi"
include "loops/tokens.pxi"
include "loops/matching.pxi"
include "loops/arcs.pxi"
include "loops/decoding.pxi"
include "loops/carrying.pxi"
