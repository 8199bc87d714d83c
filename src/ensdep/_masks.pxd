from ._core cimport Workspace
from ._scores cimport Sentence

cdef enum:
    MAX_MASKS = 8

# The magnitudes that `widen` replaced, largest first, and the factor on any vast ones left.
cdef struct Masks:
    int count
    double original[MAX_MASKS]
    double lowered[MAX_MASKS]
    double scale

cdef int widen(
    const Sentence* sentence, Workspace* workspace, double slack, Sentence* wide, Masks* masks
) noexcept nogil

# A total of widened scores, without `scale`.
cdef double unscaled(double total, const Masks* masks) noexcept nogil
