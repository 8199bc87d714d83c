# Branch and bound with a Lagrangian bound.
#
# Each word takes one candidate, which is a head and a label. A slot is a head and a group of
# labels, and holds one word at most. The relaxation drops that rule and charges a price for each
# use of a slot instead. For any prices of 0 or more, no valid tree scores above
#
#   bound = the best tree's total of (score - the prices of its slots) + the sum of all prices,
#
# which one call of a plain decoder finds. Subgradient steps raise the prices of crowded slots and
# lower those of empty ones. Where they leave a gap to the best valid tree so far, the search
# branches: a word of a crowded slot either takes that slot or stays out of it.

cdef enum:
    FREE = -1  # stands for an arc's best label outside every group
    ROOT_STEPS = 60  # subgradient steps before the first branch
    NODE_STEPS = 4  # and before each later one

cdef enum:  # The outcomes that decoding.py names.
    EXACT, CUT_SHORT, IMPOSSIBLE, NONE_FOUND

# Label l is in groups[starts[l + 1]:starts[l + 2]], so that FREE is in none.
cdef struct Rules:
    const int32_t* starts
    const int32_t* groups
    int n_groups
    bint projective, single_root
    double effort

cdef struct Candidate:
    int32_t head, label
    int32_t banned  # the depth of the branch that rules it out, or 0

cdef struct Slot:
    double price
    double regret  # what `claimant` would lose by leaving
    int32_t owner  # the word to which a branch gave it, or 0
    int32_t users, claimant
    bint filled  # while a tree is being labelled

cdef struct Branch:
    int32_t word, head, group
    bint takes

# Word w has candidates starts[w] to starts[w + 1] - 1. Arrays by word start with ROOT.
cdef struct Search:
    const Rules* rules
    Workspace* workspace
    int n_words
    Py_ssize_t n_slots, depth
    int64_t* starts
    double* scores
    Candidate* candidates
    Slot* slots
    Branch* branches
    double* matrix
    int64_t* heads  # the relaxation's tree
    int64_t* chosen  # and its candidates
    int64_t* trial
    int64_t* best  # OUT: the candidates of the best valid tree
    double best_total, bound, rounding, effort


cdef bint open_search(
    Search* search, const Rules* rules, Workspace* workspace, int n_words, Py_ssize_t capacity
) noexcept nogil:
    """Make room for `capacity` candidates, which the caller then lists."""
    cdef Py_ssize_t side = n_words + 1, n_slots = side * rules.n_groups
    # Each branch gives a slot away or bans a candidate, which limits the depth.
    search.starts = <int64_t*>reserve(
        workspace, INDEX,
        8 * (5 * side + 1 + side * side + capacity) + n_slots * sizeof(Slot)
        + capacity * sizeof(Candidate) + (capacity + n_slots) * sizeof(Branch),
    )
    if not search.starts:
        return False
    search.rules, search.workspace = rules, workspace
    search.n_words, search.n_slots, search.depth = n_words, n_slots, 0
    search.best_total, search.effort = -INFINITY, rules.effort
    search.heads = search.starts + side + 1
    search.chosen = search.heads + side
    search.trial = search.chosen + side
    search.best = search.trial + side
    search.matrix = <double*>(search.best + side)
    search.scores = search.matrix + side * side
    search.slots = <Slot*>(search.scores + capacity)
    search.candidates = <Candidate*>(search.slots + n_slots)
    search.branches = <Branch*>(search.candidates + capacity)
    search.starts[1] = 0
    memset(search.slots, 0, n_slots * sizeof(Slot))
    return True


cdef inline int count_slots(const Search* search, int64_t index) noexcept nogil:
    cdef const int32_t* starts = search.rules.starts + 1 + search.candidates[index].label
    return starts[1] - starts[0]


cdef inline Slot* slot_of(const Search* search, int64_t index, int rank) noexcept nogil:
    cdef const Rules* rules = search.rules
    cdef Candidate candidate = search.candidates[index]
    cdef int group = rules.groups[rules.starts[candidate.label + 1] + rank]
    return search.slots + <Py_ssize_t>candidate.head * rules.n_groups + group


cdef bint uses(const Search* search, int64_t index, const Slot* slot) noexcept nogil:
    cdef int rank
    for rank in range(count_slots(search, index)):
        if slot_of(search, index, rank) == slot:
            return True
    return False


cdef inline double net_score(const Search* search, int word, int64_t index) noexcept nogil:
    """A candidate's score less the prices of its slots, or -inf if a branch rules it out."""
    cdef double score = -INFINITY if search.candidates[index].banned else search.scores[index]
    cdef const Slot* slot
    cdef int rank
    if search.candidates[index].label == FREE:
        return score
    for rank in range(count_slots(search, index)):
        slot = slot_of(search, index, rank)
        if slot.owner and slot.owner != word:
            return -INFINITY
        score -= slot.price
    return score


cdef int relax(Search* search) noexcept nogil:
    """Set `heads`, `chosen`, `bound` and each slot's `users` from the relaxation's best tree."""
    cdef Py_ssize_t index, side = search.n_words + 1
    cdef int word, head, rank
    cdef double score, magnitude = 0
    cdef double* row
    cdef Sentence sentence
    for word in range(1, side):
        row = search.matrix + word * side
        for head in range(side):
            row[head] = -INFINITY
        for index in range(search.starts[word], search.starts[word + 1]):
            head = search.candidates[index].head
            row[head] = max(row[head], net_score(search, word, index))
    memset(search.matrix, 0, side * sizeof(double))
    memset(&sentence, 0, sizeof(Sentence))
    sentence.scores, sentence.stride, sentence.n_words = search.matrix, side, search.n_words
    sentence.is_double, sentence.single_root = True, search.rules.single_root
    cdef int64_t work = 256 + search.starts[side] + search.n_slots + side * side
    search.effort -= work + (side * side * side // 16 if search.rules.projective else 0)
    if should_stop(&search.workspace.cancellation, 8 * work):
        return INTERRUPTED
    cdef int status = decode_sentence(
        <Decoder>decode_eisner if search.rules.projective else <Decoder>decode_mst,
        &sentence, search.workspace, search.heads,
    )
    if status != OK:
        return status

    search.bound = 0
    for index in range(search.n_slots):
        search.slots[index].users = 0
        search.bound += search.slots[index].price
    for word in range(1, side):
        head, index = <int>search.heads[word], search.starts[word]
        score = search.matrix[word * side + head]
        while search.candidates[index].head != head or net_score(search, word, index) != score:
            index += 1
        search.chosen[word] = index
        search.bound += score
        magnitude += fabs(score)
        for rank in range(count_slots(search, index)):
            slot_of(search, index, rank).users += 1
    search.rounding = 1e-14 * magnitude
    return OK


cdef bint is_crowded(const Search* search, int64_t index) noexcept nogil:
    cdef int rank
    for rank in range(count_slots(search, index)):
        if slot_of(search, index, rank).users > 1:
            return True
    return False


cdef int64_t best_that_fits(const Search* search, int word) noexcept nogil:
    """The word's best candidate at its head in `heads` that needs no filled slot, or -1."""
    cdef int64_t index, best = -1
    cdef double best_score = -INFINITY
    cdef int rank
    for index in range(search.starts[word], search.starts[word + 1]):
        if search.candidates[index].head == search.heads[word] and (
            search.scores[index] > best_score
        ):
            for rank in range(count_slots(search, index)):
                if slot_of(search, index, rank).filled:
                    break
            else:
                best, best_score = index, search.scores[index]
    return best


cdef void offer_tree(Search* search, bint keep_labels) noexcept nogil:
    """Label `heads` greedily, and keep the tree if it is valid and the best so far.

    With `keep_labels`, the words outside crowded slots go first, and keep what they have chosen.
    """
    cdef double total = 0
    cdef Py_ssize_t index
    cdef int turn, word, rank
    for index in range(search.n_slots):
        search.slots[index].filled = False
    for turn in range(2):
        for word in range(1, search.n_words + 1):
            if turn != (not keep_labels or is_crowded(search, search.chosen[word])):
                continue
            index = best_that_fits(search, word) if turn else search.chosen[word]
            if index < 0:
                return
            search.trial[word] = index
            total += search.scores[index]
            for rank in range(count_slots(search, index)):
                slot_of(search, index, rank).filled = True
    if total > search.best_total:
        search.best_total = total
        memcpy(search.best + 1, search.trial + 1, search.n_words * sizeof(int64_t))


cdef void offer_chains(Search* search) noexcept nogil:
    """Offer the two trees in which each word hangs from its neighbour. Any labels fit them."""
    cdef int step, word
    for step in range(-1, 2, 2):
        for word in range(1, search.n_words + 1):
            search.heads[word] = (word + step) % (search.n_words + 1)
        offer_tree(search, False)


cdef inline int excess_of(const Slot* slot) noexcept nogil:
    """The bound's slope as the slot's price falls, within prices of 0 or more."""
    return slot.users - 1 if slot.users or slot.price else 0


cdef void move_prices(Search* search, double gain) noexcept nogil:
    """Take Polyak's step: one that would lower the bound by `gain` if the tree stayed the best."""
    cdef double norm = 0
    cdef Slot* slot
    cdef Py_ssize_t index
    for index in range(search.n_slots):
        norm += excess_of(search.slots + index) ** 2
    for index in range(search.n_slots if norm else 0):
        slot = search.slots + index
        slot.price = max(0.0, slot.price + gain / norm * excess_of(slot))


cdef bint drop_idle_prices(Search* search) noexcept nogil:
    """Make the empty slots free of charge. False if they all were."""
    cdef bint dropped = False
    cdef Py_ssize_t index
    for index in range(search.n_slots):
        if search.slots[index].price and not search.slots[index].users:
            search.slots[index].price, dropped = 0, True
    return dropped


cdef void enter(Search* search, Branch branch) noexcept nogil:
    cdef Slot* slot = search.slots + <Py_ssize_t>branch.head * search.rules.n_groups + branch.group
    cdef int64_t index
    search.branches[search.depth] = branch
    search.depth += 1
    slot.owner = branch.word if branch.takes else 0
    for index in range(search.starts[branch.word], search.starts[branch.word + 1]):
        if not search.candidates[index].banned and uses(search, index, slot) != branch.takes:
            search.candidates[index].banned = <int32_t>search.depth


cdef Branch leave(Search* search) noexcept nogil:
    cdef Branch branch = search.branches[search.depth - 1]
    cdef int64_t index
    search.slots[<Py_ssize_t>branch.head * search.rules.n_groups + branch.group].owner = 0
    for index in range(search.starts[branch.word], search.starts[branch.word + 1]):
        if search.candidates[index].banned == search.depth:
            search.candidates[index].banned = 0
    search.depth -= 1
    return branch


cdef bint backtrack(Search* search) noexcept nogil:
    """Go to the next branch that has not been tried. False if there is none."""
    cdef Branch branch
    while search.depth:
        branch = leave(search)
        if branch.takes:
            branch.takes = False
            enter(search, branch)
            return True
    return False


cdef void give_slot(Search* search, const Slot* slot) noexcept nogil:
    cdef Py_ssize_t index = slot - search.slots, n_groups = search.rules.n_groups
    enter(search, Branch(slot.claimant, <int>(index // n_groups), <int>(index % n_groups), True))


cdef bint branch_on_crowds(Search* search, bint on_all) noexcept nogil:
    """Give one crowded slot, or all, to the word that needs it most. False if none is crowded."""
    cdef Slot* slot
    cdef Slot* strongest = NULL
    cdef double regret, other
    cdef Py_ssize_t index
    cdef int word, rank
    for index in range(search.n_slots):
        search.slots[index].claimant = 0
    for word in range(1, search.n_words + 1):
        for rank in range(count_slots(search, search.chosen[word])):
            slot, other = slot_of(search, search.chosen[word], rank), -INFINITY
            if slot.users == 1:
                continue
            for index in range(search.starts[word], search.starts[word + 1]):
                if not uses(search, index, slot):
                    other = max(other, net_score(search, word, index))
            regret = net_score(search, word, search.chosen[word]) - other
            if not slot.claimant or regret > slot.regret:
                slot.claimant, slot.regret = word, regret
            if not strongest or regret > strongest.regret:
                strongest = slot
    for index in range(search.n_slots):
        slot = search.slots + index
        if slot == strongest or on_all and slot.claimant:
            give_slot(search, slot)
    return strongest != NULL


cdef int find_first_tree(Search* search) noexcept nogil:
    """Give crowded slots away until the tree can be labelled. Then go back to the first node."""
    cdef int status = OK
    while status == OK and search.best_total == -INFINITY and search.effort > 0:
        branch_on_crowds(search, True)
        status = relax(search)
        if status == OK:
            offer_tree(search, True)
    offer_chains(search)
    while search.depth:
        leave(search)
    return OK if status == NO_TREE else status


cdef double prepare_scores(Search* search) noexcept nogil:
    """Lower any masks, so that totals can be compared. Return the least gain that can matter."""
    cdef Py_ssize_t index, count = search.starts[search.n_words + 1]
    cdef double largest = 0
    cdef Masks masks
    for index in range(count):
        if search.scores[index] > -INFINITY:
            largest = max(largest, fabs(search.scores[index]))
    masks.count, masks.scale = 0, 1
    if largest > 65536:
        lower_masks(search.scores, count, search.n_words, largest, 0, &masks)
    for index in range(count):
        if search.scores[index] != floor(search.scores[index]):
            return 0
    return 0.99  # Whole numbers, such as votes, tie too often for a bound to reach the best total.


cdef int solve(Search* search, uint8_t* outcome) noexcept nogil:
    """Set `best` and `outcome`. The status is about memory and Ctrl-C alone."""
    cdef int status, steps = ROOT_STEPS
    cdef double least_gain = prepare_scores(search), lowest_bound = INFINITY, reach = INFINITY
    cdef bint settled, is_first = True
    while is_first or search.effort > 0:
        status = relax(search)
        if status != OK and status != NO_TREE:
            return status
        if status == OK:
            offer_tree(search, True)
            if is_first and search.best_total == -INFINITY:
                is_first, status = False, find_first_tree(search)
                if status != OK:
                    return status
                continue
        is_first = False
        settled = status == NO_TREE or (
            search.bound <= search.best_total + max(least_gain, search.rounding)
        )
        if not settled and steps and search.best_total > -INFINITY:
            # `reach` keeps the steps short when the best tree so far is far from the best.
            reach = min(reach, 1.5 * (search.bound - search.best_total))
            reach *= 1.2 if search.bound < lowest_bound else 0.8
            lowest_bound = min(lowest_bound, search.bound)
            move_prices(search, reach)
            steps -= 1
            continue
        if settled or not branch_on_crowds(search, False):
            # A valid tree is its node's best only if it fills every slot that has a price.
            if not settled and drop_idle_prices(search):
                continue
            if not backtrack(search):
                outcome[0] = EXACT if search.best_total > -INFINITY else IMPOSSIBLE
                return OK
        steps, lowest_bound, reach = NODE_STEPS, INFINITY, INFINITY
    outcome[0] = CUT_SHORT if search.best_total > -INFINITY else NONE_FOUND
    return OK
