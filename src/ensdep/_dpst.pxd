from libc.stdint cimport int32_t

from ._core cimport Workspace
from ._scores cimport Sentence


cdef int decode_dpst(
    const Sentence* sentence, double limit, Workspace* workspace, int32_t* heads
) noexcept nogil
