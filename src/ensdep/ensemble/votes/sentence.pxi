# Decode the votes on one sentence.

cdef inline double usual_regret(int n_words) noexcept nogil:
    """In words' votes: Eisner's tree seldom falls further short of each word's best head."""
    return 2.5 + n_words / 24.0


cdef int choose_decoder(const Ballot* ballot, Workspace* workspace) noexcept nogil:
    """What `auto` stands for, or minus a status. Every head is known to lie in its sentence."""
    cdef int parser, n_words = ballot.n_words
    cdef int32_t* scratch = <int32_t*>reserve(workspace, INDEX, 3 * (n_words + 1) * sizeof(int32_t))
    if not scratch:
        return -NO_MEMORY
    for parser in range(ballot.n_parsers):
        if has_crossing(ballot.rows[parser] + ballot.start, n_words, scratch):
            return MST
    return EISNER


cdef void subtract_best(double* cells, int side) noexcept nogil:
    """As the lanes do, so that even sums too large to be exact round the same way."""
    cdef double best
    cdef int _, head
    for _ in range(1, side):
        cells += side
        best = 0
        for head in range(side):
            best = max(best, cells[head])
        for head in range(side):
            cells[head] -= best


cdef int decode_matrix(const Ballot* ballot, Workspace* workspace, int32_t* heads) noexcept nogil:
    """Count in float64, which holds any votes, and run the decoder for real scores."""
    cdef VoteRules rules = ballot.rules
    cdef bint root_word = not rules.single_root and rules.decoder != MST
    cdef int side = ballot.n_words + 1 + root_word
    cdef size_t size = sizeof(double) * side * side
    cdef char* cells = <char*>reserve(workspace, MATRIX, size + side * sizeof(int32_t))
    if not cells:
        return NO_MEMORY
    memset(cells, 0, size)
    cdef Matrix matrix = Matrix(cells, FLOAT64, side, 1, 1)
    cdef int status = count_votes(
        ballot, after_root_word(matrix) if root_word else matrix, workspace
    )
    if status != OK:
        return status
    cdef int32_t* column = <int32_t*>(cells + size) if root_word else heads
    cdef Sentence scores = Sentence(
        cells, side, side - 1, True, rules.single_root or root_word, rules.decoder == DPST, NULL
    )
    if rules.decoder == MST:
        status = decode_mst(&scores, INFINITY, workspace, column)
    elif rules.decoder == DPST:
        status = decode_dpst(&scores, INFINITY, workspace, column)
    else:
        subtract_best(<double*>cells, side)
        status = decode_eisner(&scores, INFINITY, workspace, column)
    if status == OK and root_word:
        drop_root_word(column, ballot.n_words, heads)
    return status


cdef inline bint find_best_heads(
    const Ballot* ballot, const cell_t* cells, Matrix matrix, cell_t* lost, int32_t* heads
) noexcept nogil:
    """Write each word's best head, and its score negated. False if a word has two, or none."""
    cdef ptrdiff_t parser, word, n_words = ballot.n_words
    cdef int64_t head, score, leftmost, rightmost, doubt = 0, mask = <int64_t>matrix.unit - 1
    for word in range(n_words):
        cells += matrix.row_step
        # Scores are multiples of the unit, which leaves room for the head in their low digits.
        leftmost, rightmost = mask, mask
        for parser in range(ballot.n_parsers):
            head = max(head_of(ballot, <int>parser, word), 0)
            score = <int64_t>cells[head * matrix.step]
            leftmost, rightmost = max(leftmost, score + mask - head), max(rightmost, score + head)
        doubt |= (leftmost ^ rightmost) ^ mask
        lost[word], heads[word] = <cell_t>-(leftmost & ~mask), <int32_t>(rightmost & mask)
    return not doubt


cdef inline int decode_short_as(
    const Ballot* ballot, cell_t* scratch, int cell_type, Workspace* workspace, int32_t* heads
) noexcept nogil:
    cdef bint root_word = not ballot.rules.single_root
    cdef int n_roots, size = ballot.n_words + root_word
    cdef ptrdiff_t row = vote_row(size, sizeof(cell_t))
    cdef int32_t[3 * (MAX_LANE_WORDS + 1)] column
    cdef cell_t* lost = scratch + 2 * size * row
    cdef Matrix matrix = Matrix(
        <char*>(scratch + size * row - 1), cell_type, 1 - row, row, vote_unit(size)
    )
    if root_word:
        matrix = after_root_word(matrix)
    memset(scratch, 0, (2 * size + 1) * row * sizeof(cell_t))
    cdef int status = count_votes(ballot, matrix, workspace)
    if status != OK:
        return status
    if find_best_heads(ballot, <const cell_t*>matrix.cells, matrix, lost + root_word, heads):
        n_roots = count_projective_roots(heads, ballot.n_words, column)
        if n_roots == 1 or n_roots and root_word:
            return OK
    status = workspace.kernels.vote_chart[cell_type - INT16](
        scratch, size, &column[0] if root_word else heads
    )
    if status == OK and root_word:
        drop_root_word(column, ballot.n_words, heads)
    return status


cdef int decode_short(const Ballot* ballot, Workspace* workspace, int32_t* heads) noexcept nogil:
    """Eisner in the narrowest numbers that will seldom be too narrow; FALL_BACK if they are."""
    cdef int size = ballot.n_words + (not ballot.rules.single_root)
    cdef double most = highest_score(ballot, ballot.n_words) * vote_unit(size)
    if size > MAX_LANE_WORDS or most > vote_range(sizeof(double)):
        return FALL_BACK
    cdef void* scratch = reserve(workspace, CHART, vote_chart_bytes(size, sizeof(double)))
    if not scratch:
        return NO_MEMORY
    if most * usual_regret(size) <= vote_range(sizeof(int16_t)):
        return decode_short_as(ballot, <int16_t*>scratch, INT16, workspace, heads)
    if most * usual_regret(size) <= vote_range(sizeof(float)):
        return decode_short_as(ballot, <float*>scratch, FLOAT32, workspace, heads)
    return decode_short_as(ballot, <double*>scratch, FLOAT64, workspace, heads)


cdef int decode_ballot(const Ballot* ballot, Workspace* workspace, int32_t* heads) noexcept nogil:
    """The sentence has words, and its decoder is not `auto`."""
    if ballot.rules.decoder == WORD:
        return decode_words(ballot, workspace, heads)
    if ballot.rules.decoder == ATTARDI:
        return decode_attardi(ballot, workspace, heads)
    cdef int status = FALL_BACK
    if ballot.rules.decoder == EISNER:
        status = decode_short(ballot, workspace, heads)
    return decode_matrix(ballot, workspace, heads) if status == FALL_BACK else status
