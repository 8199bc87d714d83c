# The tokens that parses propose, and the best path through them.

# A place among the words of one parse, and the token that begins there.
cdef struct Cursor:
    const int64_t* starts
    const int64_t* ends
    const int32_t* forms
    const int32_t* surface
    int64_t* token_of
    Py_ssize_t at, stop, size, words_before
    int64_t start, end, words


cdef inline void next_token(Cursor* parse) noexcept nogil:
    """`words` becomes a hash of a multiword token's words, and 0 for any other token."""
    cdef Py_ssize_t i, at = parse.stop, stop = at + 1
    cdef uint64_t mixed, total = 0
    parse.at = at
    if at == parse.size:
        parse.start = parse.end = parse.words = INT64_MAX
        return
    while stop < parse.size and parse.starts[stop] == parse.starts[at]:
        stop += 1
    parse.start, parse.end, parse.words, parse.stop = parse.starts[at], parse.ends[at], 0, stop
    if stop > at + 1:
        for i in range(at, stop):
            mixed = <uint64_t>(<int64_t>parse.forms[i] * 64 + i - at + 65) * MIX
            total += (mixed ^ mixed >> 29) * MIX
        parse.words = <int64_t>(total >> 8) + 1


cdef inline bint comes_before(const Cursor* one, const Cursor* other) noexcept nogil:
    if one.start != other.start:
        return one.start < other.start
    return one.end < other.end if one.end != other.end else one.words < other.words


cdef Py_ssize_t count_same(const Cursor* cursors, Py_ssize_t n_parses) noexcept nogil:
    """How many of the next tokens, up to a few, are one word with the same span in every parse."""
    cdef Py_ssize_t i, k, count = 32
    cdef Cursor own, first = cursors[0]
    for k in range(n_parses):
        own, i = cursors[k], 0
        count = min(count, own.size - own.at - 1)
        while i < count and (
            (own.starts[own.at + i] == first.starts[first.at + i])
            & (own.ends[own.at + i] == first.ends[first.at + i])
            & (own.starts[own.at + i] != own.starts[own.at + i + 1])
            & (own.surface[own.at + i] >= 0)
        ):
            i += 1
        count = i
    return count


def distinct_tokens(list parses):
    """Merge the tokens of parses, each ``(starts, ends, forms, the tokens' forms)``.

    Returns the fields of `tokens.Tokens`. Of equal tokens, the first with a form stands for all.
    """
    cdef Py_ssize_t i, k, at, n_same, total = 0, count = 0, n_parses = len(parses)
    scratch = np.empty(n_parses * sizeof(Cursor) // 8 + 1, np.int64)
    of_word = [np.empty(len(each[0]), np.int64) for each in parses]
    cdef Cursor* cursors = <Cursor*>int64s(scratch, 0)
    cdef Cursor* parse
    cdef Cursor first
    for k, (starts, ends, forms, surface) in enumerate(parses):
        parse = &cursors[k]
        parse.size, parse.stop, parse.words_before = len(starts), 0, total
        parse.starts, parse.ends = int64s(starts, parse.size), int64s(ends, parse.size)
        parse.forms, parse.surface = int32s(forms, parse.size), int32s(surface, parse.size)
        parse.token_of = int64s(of_word[k], parse.size)
        total += parse.size
        next_token(parse)
    table, forms = np.empty((5, total), np.int64), np.empty(total, np.int32)
    cdef int64_t* start = int64s(table, 5 * total)
    cdef int64_t* end = start + total
    cdef int64_t* size = end + total
    cdef int64_t* words = size + total
    cdef int64_t* first_word = words + total
    cdef int32_t* form = int32s(forms, total)
    with nogil:
        while count < total:
            first = cursors[0]
            # While all have the same plain tokens, those need no more than a copy.
            n_same = count_same(cursors, n_parses)
            for i in range(n_same):
                k, at = count + i, first.at + i
                start[k], end[k], form[k] = first.starts[at], first.ends[at], first.surface[at]
                size[k], words[k], first_word[k] = 1, 0, at
            for k in range(n_parses if n_same else 0):
                for i in range(n_same):
                    cursors[k].token_of[cursors[k].at + i] = count + i
                cursors[k].stop = cursors[k].at + n_same
                next_token(&cursors[k])
            count += n_same
            parse = cursors
            for k in range(1, n_parses):
                if comes_before(&cursors[k], parse):
                    parse = &cursors[k]
            if parse.at == parse.size:
                break
            first = parse[0]
            start[count], end[count], words[count] = first.start, first.end, first.words
            size[count], form[count] = first.stop - first.at, first.surface[first.at]
            first_word[count] = first.words_before + first.at
            for k in range(parse - cursors, n_parses):
                parse = &cursors[k]
                if parse.at < parse.size and not comes_before(&first, parse):
                    if form[count] < 0 <= parse.surface[parse.at]:
                        form[count] = parse.surface[parse.at]
                        first_word[count] = parse.words_before + parse.at
                    for i in range(parse.at, parse.stop):
                        parse.token_of[i] = count
                    next_token(parse)
            count += 1
    return (*table[:, :count], forms[:count], of_word)


def arcs_between(out, is_agreed, token_of, parents, labels, relations):
    """Number one parse's arc of each token in `out`, with -1 unless both ends are agreed on.

    `relations` has that of each label, and so no more values than entries.
    """
    cdef Py_ssize_t i, n_tokens = len(out), size = len(token_of)
    cdef int64_t* arc = int64s(out, n_tokens)
    cdef const uint8_t* agreed = flags(is_agreed, n_tokens)
    cdef const int64_t* token = int64s(token_of, size)
    cdef const int64_t* parent = int64s(parents, size)
    cdef const int32_t* label = int32s(labels, size)
    cdef Codes relation = codes_of(relations)
    cdef int64_t head, value
    with nogil:
        memset(arc, 0xFF, 8 * n_tokens)
        for i in range(size):
            if is_below(token[i], n_tokens) and agreed[token[i]]:
                head = token[parent[i]] if is_below(parent[i], size) else -1
                value = (head + 1) * (relation.size + 1) + code_at(relation, label[i]) + 1
                if not (agreed[head] != 0 if is_below(head, n_tokens) else parent[i] == -1):
                    value = -1
                arc[token[i]] = value


def letter_classes(str lines not None, Py_ssize_t count, bits_of):
    """Each line's length, and the union of `bits_of` its characters, which are below 128."""
    cdef Py_ssize_t i = 0
    cdef Py_UCS4 letter
    result, table = np.zeros((2, count + 1), np.int32), np.zeros(0x110000, np.uint8)
    cdef int32_t* length = int32s(result, 0)
    cdef int32_t* classes = length + count + 1
    cdef uint8_t* known = uint8s(table, 0x110000)
    cdef int32_t size = 0, bits = 0
    for letter in lines:
        if not known[<int32_t>letter]:
            known[<int32_t>letter] = 128 | bits_of(letter)
        length[i], classes[i] = size, bits & 127
        i = min(i + (letter == 10), count)
        size, bits = (size + 1) * (letter != 10), (bits | known[<int32_t>letter]) * (letter != 10)
    return result[0, :count], result[1, :count]


# What is known of a position in a run of overlapping spans.
cdef struct Node:
    double best  # the gain of the best path to here
    int64_t span  # the last one on that path, or -1 for a gap
    int64_t origin  # where that begins, or -1 if no span begins or ends here


cdef struct Spans:
    const int64_t* starts
    const int64_t* ends
    const double* gains
    double gap_gain  # for each position


cdef inline void relax(
    Node* nodes, int64_t start, int64_t end, int64_t span, double gain
) noexcept nogil:
    if not gain + nodes[start].best < nodes[end].best:
        nodes[end] = Node(gain + nodes[start].best, span, start)


cdef void search_run(
    Spans spans, Py_ssize_t span, Py_ssize_t stop, int64_t end, Node* nodes
) noexcept nogil:
    """The Viterbi search over a run of overlapping spans. A later one wins a tie."""
    cdef int64_t at, start = spans.starts[span], previous = start
    for at in range(start, end + 1):
        nodes[at] = Node(0 if at == start else -INFINITY, -1, -1)
    for at in range(start, end + 1):
        if nodes[at].origin >= 0 or span < stop and spans.starts[span] == at:
            if start < at and (start < previous or at < end):
                relax(nodes, previous, at, -1, spans.gap_gain * (at - previous))
            previous = at
        while span < stop and spans.starts[span] == at:
            relax(nodes, at, spans.ends[span], span, spans.gains[span])
            span += 1


def best_path(starts, ends, gains, sizes=None, double gap_gain=-1e6):
    """The spans that tile the text with the largest gain: their indices, starts and ends.

    Where none fit, one with the index -1 fills the gap. Any other is listed `sizes` times. The
    spans are in the order of their starts.
    """
    cdef Py_ssize_t i, first = 0, stop, count = 0, before, room = 0, n_spans = len(starts)
    cdef Spans spans = Spans(
        int64s(starts, n_spans), int64s(ends, n_spans), doubles(gains, n_spans), gap_gain
    )
    cdef const int64_t* size = int64s(sizes, n_spans)
    cdef int64_t at, origin, span, end = 0
    for i in range(n_spans):
        if not (spans.starts[i - 1] if i else 0) <= spans.starts[i] < spans.ends[i]:
            raise ValueError("expected spans in the order of their starts")
        room, end = room + 2 + (max(size[i], 0) if size else 0), max(end, spans.ends[i])
    result, scratch = np.empty((3, room), np.int64), np.empty((end + 1, 3), np.int64)
    cdef int64_t* chosen = int64s(result, 3 * room)
    cdef int64_t* opens = chosen + room
    cdef int64_t* closes = opens + room
    cdef Node* nodes = <Node*>int64s(scratch, 0)
    with nogil:
        while first < n_spans:
            stop, end, before = first + 1, spans.ends[first], count
            while stop < n_spans and spans.starts[stop] < end:
                stop, end = stop + 1, max(end, spans.ends[stop])
            if stop > first + 1:
                search_run(spans, first, stop, end, nodes)
            at = end
            while at > spans.starts[first]:
                span, origin = first, spans.starts[first]
                if stop > first + 1:
                    span, origin = nodes[at].span, nodes[at].origin
                if span < 0 and count > before and chosen[count - 1] < 0:
                    opens[count - 1] = origin
                else:
                    for _ in range(size[span] if size and span >= 0 else 1):
                        chosen[count], opens[count], closes[count] = span, origin, at
                        count += 1
                at = origin
            for i in range((count - before) // 2):
                swap(chosen, before + i, count - 1 - i)
                swap(opens, before + i, count - 1 - i)
                swap(closes, before + i, count - 1 - i)
            if 0 < before < count and chosen[before - 1] == chosen[before] == -1:
                if closes[before - 1] == opens[before]:
                    closes[before - 1], count = closes[before], count - 1
                    for i in range(before, count):
                        chosen[i], opens[i], closes[i] = chosen[i + 1], opens[i + 1], closes[i + 1]
            first = stop
    return (*result[:, :count],)


cdef inline void swap(int64_t* values, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    values[i], values[j] = values[j], values[i]
