# The most text that two files share in one order, where either may lack sentences of the other.
#
# Text goes missing by whole sentences of the file that lacks it. So what two files share falls into
# pieces, each from a sentence break of either file to the next break of either. `equal_pieces`
# finds them all, and `heaviest_chain` takes those that cover the most bytes without crossing: the
# sparse dynamic programme of Eppstein, Galil, Giancarlo and Italiano (1992). Among chains that
# cover as much, it prefers few gaps, and gaps that end where both files end a sentence.
#
# A text comes with a mark before each byte and after the last. A piece is four numbers: its start
# in each text, its length, and flags: whether a gap may come before and after it, and whether
# it is worth one more gap.

cdef enum:
    BREAK_MARK = 2  # any other mark but 0 is the edge of a token
    MAY_OPEN = 1
    MAY_CLOSE = 2
    PREFERRED = 4
    OPENING = 8  # bytes by which a sentence is looked up
    BYTE_WORTH = 1 << 24  # more than all the gaps cost


cdef struct Marked:
    const byte* text
    const uint8_t* marks
    Py_ssize_t size
    int32_t* before  # the last break before each position
    int32_t* after  # the first break after it


cdef Marked marked(text, marks, Owner scratch) except *:
    cdef Field field = bytes_of(text)
    cdef Py_ssize_t i, size = field.size
    if size >= INT32_MAX:
        raise ValueError("the text is too long to compare at once")
    make_room(&scratch.memory, 8 * (size + 1))
    cdef int32_t* breaks = <int32_t*>scratch.memory.data
    cdef Marked result = Marked(
        field.start, uint8s(marks, size + 1), size, breaks, breaks + size + 1
    )
    result.before[0], result.after[size] = 0, <int32_t>size
    for i in range(size):
        result.before[i + 1] = i if result.marks[i] == BREAK_MARK else result.before[i]
    for i in range(size, 0, -1):
        result.after[i - 1] = i if result.marks[i] == BREAK_MARK else result.after[i]
    return result


cdef inline bint occurs(
    const Marked* a, Py_ssize_t start, Py_ssize_t stop, const Marked* b, Py_ssize_t shift
) noexcept nogil:
    if start + shift < 0 or stop + shift > b.size:
        return False
    return memcmp(a.text + start, b.text + start + shift, stop - start) == 0


cdef inline int whole_sentences(
    const Marked* a, Py_ssize_t start, Py_ssize_t stop, const Marked* b, Py_ssize_t shift
) noexcept nogil:
    """The ends of a piece at which a sentence of `a` opens or closes that `b` has whole."""
    cdef int ends = 0
    if a.marks[start] == BREAK_MARK and occurs(a, start, a.after[start], b, shift):
        ends |= MAY_OPEN
    if a.marks[stop] == BREAK_MARK and occurs(a, a.before[stop], stop, b, shift):
        ends |= MAY_CLOSE
    return ends


cdef int add_piece(
    const Marked* a, Py_ssize_t i, const Marked* b, Py_ssize_t j, Growing* pieces
) except -1 nogil:
    """Add the piece at these places if the texts agree on it. Returns how many that makes."""
    cdef Py_ssize_t size = min(a.after[i] - i, b.after[j] - j)
    cdef int ends = MAY_OPEN | MAY_CLOSE
    if not occurs(a, i, i + size, b, j - i):
        return 0
    # A quotation mark or a part of a word is shared by chance, unless its sentence is shared too.
    if size < OPENING and (i or j) and not (
        size > 1 and a.marks[i] and b.marks[j] and a.marks[i + size] and b.marks[j + size]
    ):
        ends = whole_sentences(a, i, i + size, b, j - i) | whole_sentences(b, j, j + size, a, i - j)
    if not ends:
        return 0
    cdef int32_t[4] piece = [<int32_t>i, <int32_t>j, <int32_t>size, ends]
    put(pieces, piece, 16)
    return 1


# A sentence is listed under each of its first openings, and apart from those if it is short.
cdef struct Listed:
    uint64_t key
    int32_t start
    int32_t next
    int64_t n_tries_left


cdef inline uint64_t opening_key(const byte* text, Py_ssize_t size, bint is_whole) noexcept nogil:
    cdef uint64_t key = 0
    memcpy(&key, text, size)
    return (key + 1) * 0x9E3779B97F4A7C15ULL + (2 * size + is_whole) * 0xC2B2AE3D27D4EB4FULL


cdef inline int first_three(const byte* text) noexcept nogil:
    return <uint32_t>((text[0] | text[1] << 8 | text[2] << 16) * 0x9E3779B1U) >> 19


cdef int add_pieces_at_breaks(
    const Marked* a, const Marked* b, bint is_swapped, int64_t most, Growing* pieces,
    Growing* memory,
) except -1 nogil:
    """The pieces that open a sentence of `a`. No sentence gives more than its share of `most`."""
    cdef Py_ssize_t i, j, size, room, n_sentences = 1, n_entries = 0
    cdef int shift = 60, sizes, n_added
    # Nearly every lookup would fail. These say which sizes may not, by the first byte or three.
    cdef uint16_t[256] by_one
    cdef uint16_t[1 << 13] by_three
    memset(by_one, 0, sizeof(by_one))
    memset(by_three, 0, sizeof(by_three))
    cdef int32_t* link
    cdef Listed* entry
    cdef uint64_t key
    for i in range(a.size):
        n_sentences += a.marks[i] == BREAK_MARK
    while (<int64_t>1 << 64 - shift) < 4 * OPENING * n_sentences:
        shift -= 1
    cdef Py_ssize_t n_slots = <Py_ssize_t>1 << 64 - shift
    make_room(memory, 4 * n_slots + sizeof(Listed) * OPENING * n_sentences)
    cdef int32_t* slots = <int32_t*>memset(memory.data, 0xFF, 4 * n_slots)
    cdef Listed* entries = <Listed*>(slots + n_slots)
    for i in range(a.size):
        if a.marks[i] == BREAK_MARK:
            room = a.after[i] - i
            if room < 3:
                by_one[a.text[i]] |= 1 << room
            else:
                by_three[first_three(a.text + i)] |= 1 << min(room, OPENING)
            for size in range(1, min(room, OPENING) + 1 + (room < OPENING)):
                key = opening_key(a.text + i, min(size, room), size > room)
                entries[n_entries] = Listed(
                    key, <int32_t>i, slots[key >> shift], 32 * (most // n_sentences + 1)
                )
                slots[key >> shift], n_entries = <int32_t>n_entries, n_entries + 1
    for j in range(b.size):
        if is_swapped and b.marks[j] == BREAK_MARK:
            continue
        room = min(b.after[j] - j, OPENING)
        sizes = by_one[b.text[j]] | (by_three[first_three(b.text + j)] if room >= 3 else 0)
        if room < OPENING and (room < 3 or sizes):
            sizes |= 1 << room
        for size in range(1, room + 1 if sizes else 0):
            if not sizes >> size & 1:
                continue
            key = opening_key(b.text + j, size, size < room)
            link = &slots[key >> shift]
            while link[0] >= 0:
                entry = &entries[link[0]]
                if entry.key == key:
                    if is_swapped:
                        n_added = add_piece(b, j, a, entry.start, pieces)
                    else:
                        n_added = add_piece(a, entry.start, b, j, pieces)
                    entry.n_tries_left -= 32 if n_added else 1
                if entry.n_tries_left > 0:
                    link = &entry.next
                else:
                    link[0] = entry.next
    return 0


def equal_pieces(our_text, our_marks, their_text, their_marks, int64_t most):
    """All the pieces that two texts share, or about `most` of them, as rows."""
    cdef Owner our_breaks = Owner(), their_breaks = Owner(), table = Owner(), pieces = Owner()
    cdef Marked a = marked(our_text, our_marks, our_breaks)
    cdef Marked b = marked(their_text, their_marks, their_breaks)
    with nogil:
        if a.size and b.size and BREAK_MARK not in (a.marks[0], b.marks[0]):
            add_piece(&a, 0, &b, 0, &pieces.memory)
        add_pieces_at_breaks(&a, &b, False, most // 2, &pieces.memory, &table.memory)
        add_pieces_at_breaks(&b, &a, True, most // 2, &pieces.memory, &table.memory)
    return hand_over(&pieces.memory, pieces.memory.size // 4, cnp.NPY_INT32).reshape(-1, 4)


# The best chain that ends at some place: what it is worth, and its last piece.
cdef struct Chain:
    int64_t worth
    int64_t last


cdef inline void improve(Chain* best, int64_t worth, int64_t last) noexcept nogil:
    if worth > best.worth:
        best[0] = Chain(worth, last)


cdef inline Py_ssize_t end_in(const int32_t* rows, Py_ssize_t piece, int text) noexcept nogil:
    return rows[4 * piece + text] + rows[4 * piece + 2]


cdef inline int edge_cost(uint8_t ours, uint8_t theirs) noexcept nogil:
    return 2 if ours == theirs == BREAK_MARK else 3 if ours and theirs else 8


cdef inline int64_t closing_worth(
    const int32_t* rows, Py_ssize_t piece, const Chain* chains, const uint8_t* ours,
    const uint8_t* theirs,
) noexcept nogil:
    """What the best chain up to a piece is worth if a gap follows."""
    if not rows[4 * piece + 3] & MAY_CLOSE:
        return -(<int64_t>1 << 62)
    return chains[piece].worth - edge_cost(
        ours[end_in(rows, piece, 0)], theirs[end_in(rows, piece, 1)]
    )


def heaviest_chain(pieces, by_end, our_marks, their_marks):
    """The indices of the chosen pieces, from the last to the first.

    `pieces` rise by their two starts, ours first, and `by_end` orders them likewise by their ends.
    """
    cdef Py_ssize_t n = len(by_end), our_size = len(our_marks) - 1, size = len(their_marks) - 1
    cdef const int32_t* rows = int32s(pieces, 4 * n)
    cdef const int64_t* order = int64s(by_end, n)
    cdef const uint8_t* ours = uint8s(our_marks, our_size + 1)
    cdef const uint8_t* theirs = uint8s(their_marks, size + 1)
    cdef Owner memory = Owner(), chosen = Owner()
    cdef Py_ssize_t i, j, piece, at, ended, n_ended = 0, n_chains = n + 1 + 3 * (size + 1)
    cdef Chain best, none = Chain(-(<int64_t>1 << 62), -1)
    cdef Chain level = Chain(0, -1)  # the best that ends just at `level_at` in ours
    cdef Py_ssize_t level_at = 0, n_level = 0
    cdef int64_t worth
    for piece in range(n):
        i, j, at = rows[4 * piece], rows[4 * piece + 1], rows[4 * piece + 2]
        if min(i, j, at - 1, order[piece], n - 1 - order[piece], size - j - at) < 0 or (
            i + at > our_size
        ):
            raise ValueError("a piece lies outside the texts")
    make_room(&memory.memory, sizeof(Chain) * n_chains)
    cdef Chain* before = <Chain*>memory.memory.data  # each piece's worth, and the piece before it
    cdef Chain* prefixes = before + n + 1  # by their end: a Fenwick tree of maxima
    cdef Chain* closed = prefixes + size + 1  # by their end, where a gap may follow
    cdef Chain* latest = closed + size + 1  # by their end, the one that ends last in ours
    with nogil:
        for i in range(n_chains):
            before[i] = none
        closed[0] = prefixes[0] = Chain(0, -1)
        for piece in range(n + 1):  # the last is an empty one at the end of both texts
            i = rows[4 * piece] if piece < n else our_size
            j = rows[4 * piece + 1] if piece < n else size
            while n_ended < n and end_in(rows, order[n_ended], 0) <= i:
                ended, n_ended = order[n_ended], n_ended + 1
                at = end_in(rows, ended, 1)
                latest[at] = Chain(before[ended].worth, ended)
                worth = closing_worth(rows, ended, before, ours, theirs)
                improve(&closed[at], worth, ended)
                while at <= size:
                    improve(&prefixes[at], worth, ended)
                    at += at & -at
            if i > level_at:
                level, level_at = none, i
            while n_level < n_ended and (
                end_in(rows, order[n_level], 0) < i or end_in(rows, order[n_level], 1) <= j
            ):
                ended, n_level = order[n_level], n_level + 1
                if end_in(rows, ended, 0) == i:
                    improve(&level, closing_worth(rows, ended, before, ours, theirs), ended)
            best = none
            if piece == n or rows[4 * piece + 3] & MAY_OPEN:
                best, at = prefixes[0], j
                while at:
                    improve(&best, prefixes[at].worth, prefixes[at].last)
                    at -= at & -at
                # A gap costs less where one text only lacks something, between two sentences.
                best.worth -= 4
                if ours[i] == BREAK_MARK:
                    improve(&best, level.worth, level.last)
                if theirs[j] == BREAK_MARK:
                    improve(&best, closed[j].worth, closed[j].last)
                best.worth -= edge_cost(ours[i], theirs[j])
            ended = latest[j].last
            if ended >= 0 and end_in(rows, ended, 0) == i:
                improve(&best, latest[j].worth, ended)
            if i == j == 0:
                best = Chain(0, -1)
            before[piece] = best
            if piece < n:
                before[piece].worth += <int64_t>BYTE_WORTH * rows[4 * piece + 2]
                before[piece].worth += 16 if rows[4 * piece + 3] & PREFERRED else 0
        piece = before[n].last
        while piece >= 0:
            put_int64(&chosen.memory, piece)
            piece = before[piece].last
    return hand_over(&chosen.memory, chosen.memory.size // 8, cnp.NPY_INT64)
