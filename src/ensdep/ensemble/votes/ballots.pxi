# The votes on a sentence, and the rules by which they are counted.

cdef enum:  # positions in DECODERS
    AUTO, EISNER, MST, DPST, ATTARDI, WORD

cdef struct VoteRules:
    int decoder
    bint by_parser  # ties="parser"
    bint single_root

# The votes on a run of words. Parser k's begin at rows[k][start].
cdef struct Ballot:
    const int32_t** rows  # heads; a negative one abstains
    const int32_t** labels  # NULL, or like `rows`; a negative one is missing
    ptrdiff_t start
    int n_parsers, n_words
    const double* weights  # exact: one per parser, or one per vote in rows of `stride`
    ptrdiff_t stride
    bint per_vote
    double most_weight  # no word's votes weigh more
    bint plain  # every parser is known to give a full, projective forest
    VoteRules rules


cdef inline int weight_digits(VoteRules rules) noexcept nogil:
    """DPST's totals grow with the sentence, and must leave a float64 room for the ranks."""
    return 8 if rules.by_parser and rules.decoder == DPST else 12


cdef void set_weights(Ballot* ballot, double* exact) noexcept nogil:
    """Give each parser its weight. One with none is left out, so that it decides nothing."""
    cdef int parser, n_voters = 0
    ballot.most_weight = 0
    for parser in range(ballot.n_parsers):
        if exact[parser]:
            ballot.most_weight += exact[parser]
            exact[n_voters], ballot.rows[n_voters] = exact[parser], ballot.rows[parser]
            if ballot.labels:
                ballot.labels[n_voters] = ballot.labels[parser]
            n_voters += 1
    ballot.weights, ballot.per_vote, ballot.n_parsers = exact, False, n_voters


cdef inline int32_t head_of(const Ballot* ballot, int parser, ptrdiff_t word) noexcept nogil:
    return ballot.rows[parser][ballot.start + word]


cdef inline int32_t label_of(const Ballot* ballot, int parser, ptrdiff_t word) noexcept nogil:
    return ballot.labels[parser][ballot.start + word] if ballot.labels else -1


cdef inline double weight_of(const Ballot* ballot, int parser, ptrdiff_t word) noexcept nogil:
    if ballot.per_vote:
        return ballot.weights[parser * ballot.stride + ballot.start + word]
    return ballot.weights[parser]


cdef inline double rank_room(const Ballot* ballot, int n_words) noexcept nogil:
    """More than the ranks of a whole tree can add up to, so that they only break ties."""
    return <double>n_words * ballot.n_parsers + 1


cdef inline double vote_score(
    const Ballot* ballot, int parser, int word, bint first
) noexcept nogil:
    """What a vote adds. With ties="parser", the `first` for a candidate adds its parser's rank."""
    cdef double weight = weight_of(ballot, parser, word)
    if not ballot.rules.by_parser or not weight:
        return weight
    return weight * rank_room(ballot, ballot.n_words) + (ballot.n_parsers - parser if first else 0)


cdef inline double highest_score(const Ballot* ballot, int n_words) noexcept nogil:
    """The most that an arc or a phrase can score in a sentence of this length."""
    if ballot.rules.by_parser:
        return ballot.most_weight * rank_room(ballot, n_words) + ballot.n_parsers
    return ballot.most_weight
