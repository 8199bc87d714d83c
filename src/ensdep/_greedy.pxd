from libc.stdint cimport int32_t

from ._ballots cimport Ballot
from ._core cimport Workspace

cdef int decode_words(const Ballot* ballot, Workspace* workspace, int32_t* heads) noexcept nogil
cdef int decode_attardi(const Ballot* ballot, Workspace* workspace, int32_t* heads) noexcept nogil
