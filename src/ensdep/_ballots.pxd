from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t

from ._core cimport Workspace


# The parsers' votes on one sentence. Parser k's begin at rows[k][start].
cdef struct Ballot:
    const int32_t** rows
    ptrdiff_t start, stride
    int n_parsers, n_words
    const double* weights  # one a parser, already whole numbers; or one a vote, in rows of `stride`
    bint per_vote
    double scale  # makes the weights of single votes whole numbers
    double rank_room  # for ties="parser", the factor that leaves room for a rank; else 0
    bint plain  # every parser gives a full, projective forest

cdef double decimal_scale(double largest, int digits) noexcept nogil
cdef double make_whole(double* weights, int count, int digits) noexcept nogil
cdef double vote_score(const Ballot* ballot, int parser, int word, bint first) noexcept nogil

# Add a sentence's votes to a zeroed square matrix of `side`, whose cells are `n_lanes` apart.
cdef int tally(
    const Ballot* ballot, bint phrases, int cell_type, void* cells, int side, int n_lanes,
    Workspace* workspace,
) noexcept nogil
