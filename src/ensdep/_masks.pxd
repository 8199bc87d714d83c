from ._core cimport Workspace
from ._scores cimport Sentence

cdef enum:
    MAX_TIERS = 4

# The magnitudes that `widen` replaced, largest first, and the factor on all the others.
cdef struct Tiers:
    int count
    double original[MAX_TIERS]
    double reduced[MAX_TIERS]
    double scale

cdef int widen(
    const Sentence* sentence, Workspace* workspace, double slack, Sentence* wide, Tiers* tiers
) noexcept nogil
