"""Checks trees against the rules of UD, and searches for the cheapest changes that mend them."""

cimport numpy as cnp
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

from ...._decoders.arrays cimport doubles, int32s, int64s, uint8s

import numpy as np

cnp.import_array()

include "check.pxi"
include "search.pxi"
