# Sums over the parsers. A ``(candidates, parsers)`` matrix is read column by column.

cdef float TINY = 1e-9


cdef by_columns(matrix):
    return np.ascontiguousarray(matrix.T, np.float32)


cdef void add_columns(
    const float* columns, const float* weights, Py_ssize_t count, Py_ssize_t size, float* out
) noexcept nogil:
    cdef Py_ssize_t i, k
    cdef float weight
    for k in range(count):
        weight = weights[k]
        for i in range(size):
            out[i] += weight * columns[i]
        columns += size


def weighted(matrix, weights):
    """``matrix @ weights`` in float32."""
    columns, weights = by_columns(matrix), np.ascontiguousarray(weights, np.float32)
    cdef Py_ssize_t size = len(matrix), count = len(weights)
    result = np.zeros(size, np.float32)
    cdef const float* column = floats(columns, size * count)
    cdef const float* weight = floats(weights, count)
    cdef float* out = floats(result, size)
    with nogil:
        add_columns(column, weight, count, size, out)
    return result


def share(proposers, cast, weights):
    """The proposers' part of the weight that was cast."""
    cdef Py_ssize_t i, size = len(cast), count = len(weights)
    proposers, cast = by_columns(proposers), by_columns(cast)
    weights, result = np.ascontiguousarray(weights, np.float32), np.zeros((2, size), np.float32)
    cdef const float* proposes = floats(proposers, size * count)
    cdef const float* votes = floats(cast, size * count)
    cdef const float* weight = floats(weights, count)
    cdef float* out = floats(result, 0)
    cdef float* total = out + size
    with nogil:
        add_columns(proposes, weight, count, size, out)
        add_columns(votes, weight, count, size, total)
        for i in range(size):
            out[i] /= total[i] + TINY
    return result[0]


def leanings(proposers, cast, weights):
    """What each parser's trait adds to a candidate's lead in that trait.

    The lead is how far the proposers' share of the vote rises when each vote counts by the trait.
    """
    cdef Py_ssize_t i, k, size = len(cast), count = len(weights)
    shares, totals = share(proposers, cast, weights), weighted(cast, weights)
    proposers, cast = by_columns(proposers), by_columns(cast)
    weights, result = np.ascontiguousarray(weights, np.float32), np.empty((count, size), np.float32)
    cdef const float* proposes = floats(proposers, size * count)
    cdef const float* votes = floats(cast, size * count)
    cdef const float* weight = floats(weights, count)
    cdef const float* part = floats(shares, size)
    cdef const float* total = floats(totals, size)
    cdef float* out = floats(result, 0)
    cdef float factor
    with nogil:
        for k in range(count):
            factor = 4 * weight[k]
            for i in range(size):
                out[i] = factor * (proposes[i] - votes[i] * part[i]) / (total[i] + TINY)
            out, proposes, votes = out + size, proposes + size, votes + size
    return result.T


def local_lead(leaning, traits, places):
    """Each candidate's lead in a trait that is ``(words, parsers)``, at its place among them."""
    cdef Py_ssize_t i, size = len(leaning), count = leaning.shape[1], n_words = len(traits)
    leaning, traits, result = by_columns(leaning), by_columns(traits), np.zeros(size, np.float32)
    cdef const float* lean = floats(leaning, size * count)
    cdef const float* trait = floats(traits, n_words * count)
    cdef const int64_t* place = indices(places, size, -n_words, n_words)
    cdef float* out = floats(result, 0)
    with nogil:
        for _ in range(count):
            for i in range(size):
                out[i] += lean[i] * trait[place[i] + n_words * (place[i] < 0)]
            lean, trait = lean + size, trait + n_words
    return result


def agreement(values):
    """For ``(parsers, items)`` values, of which a negative one abstains.

    On how many of the disputed items each two parsers agree, and on how many both vote.
    """
    cdef Py_ssize_t i, j, k, count = len(values), n_items = values.shape[1], size = 0
    values, result = np.array(values, np.int64, order="C"), np.empty((2, count, count), np.float32)
    cdef int64_t* value = int64s(values, count * n_items)
    cdef const int64_t* one
    cdef const int64_t* other
    cdef float* agreed = floats(result, 0)
    cdef float* compared = agreed + count * count
    cdef Py_ssize_t n_same, n_both
    cdef int64_t own, highest
    cdef uint64_t lowest
    with nogil:
        for i in range(n_items):
            lowest, highest = <uint64_t>-1, -1
            for k in range(count):
                own = value[k * n_items + size] = value[k * n_items + i]
                lowest, highest = min(lowest, <uint64_t>own), max(highest, own)
            size += (highest >= 0) & (lowest != <uint64_t>highest)
        for j in range(count):
            for k in range(j + 1):
                one, other, n_same, n_both = value + j * n_items, value + k * n_items, 0, 0
                for i in range(size):
                    n_same += (one[i] == other[i]) & (one[i] >= 0)
                    n_both += (one[i] | other[i]) >= 0
                agreed[j * count + k] = agreed[k * count + j] = n_same
                compared[j * count + k] = compared[k * count + j] = n_both
    return result


def carried(columns, matches):
    """Each parser's column on our words. Only a word that nobody has exactly borrows any value."""
    cdef Py_ssize_t i, k, size = len(matches[0].exact)
    result, is_had = np.empty((len(matches), size), np.int32), np.zeros(size, bool)
    cdef const uint8_t* had = <uint8_t*>data_of(is_had, cnp.NPY_BOOL, size)
    cdef const uint8_t* exact
    cdef const int64_t* partner
    cdef const int32_t* codes
    cdef int32_t* out = int32s(result, 0)
    cdef uint64_t n_codes
    for match in matches:
        is_had |= match.exact
    for k, match in enumerate(matches):
        codes, n_codes = int32s(columns[k], 0), len(columns[k])
        partner = int64s(match.partners, size)
        exact = <uint8_t*>data_of(match.exact, cnp.NPY_BOOL, size)
        with nogil:
            for i in range(size):
                out[i] = -1
                if (<uint64_t>partner[i] < n_codes) & (exact[i] == had[i]):
                    out[i] = codes[partner[i]]
        out += size
    return result


def distinct_values(values):
    """The candidates in ``(parsers, words)`` values: their words, and their values.

    Last come the places among them of those that have a rival.
    """
    cdef Py_ssize_t j, k, word, first, size = 0, n_rivals = 0
    cdef Py_ssize_t count = len(values), n_words = values.shape[1]
    words, rivals = np.empty((2, count * n_words), np.int64)
    found = np.empty(count * n_words, np.int32)
    cdef const int32_t* value = int32s(values, count * n_words)
    cdef int64_t* at = int64s(words, 0)
    cdef int64_t* rival = int64s(rivals, 0)
    cdef int32_t* out = int32s(found, 0)
    cdef int32_t own
    with nogil:
        for word in range(n_words):
            first = size
            for k in range(count):
                own, j = value[k * n_words + word], first
                while j < size and out[j] != own:
                    j += 1
                if j == size and own >= 0:
                    at[size], out[size] = word, own
                    size += 1
            if size - first > 1:
                for j in range(first, size):
                    rival[n_rivals] = j
                    n_rivals += 1
    return words[:size], found[:size], rivals[:n_rivals]
