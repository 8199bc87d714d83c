# Columns of codes, in which a negative one is no value, and the bounds of groups.

cdef uint64_t MIX = 0x9E3779B97F4A7C15ULL

cdef struct Codes:
    const int32_t* values
    Py_ssize_t size


cdef Codes codes_of(array) except *:
    return Codes(int32s(array, array.size), array.size)


cdef inline bint is_below(int64_t index, Py_ssize_t size) noexcept nogil:
    return <uint64_t>index < <uint64_t>size


cdef inline int32_t code_at(Codes codes, int64_t index) noexcept nogil:
    return codes.values[index] if is_below(index, codes.size) else -1


cdef uint8_t* flags(mask, Py_ssize_t size) except? NULL:
    return <uint8_t*>data_of(mask, cnp.NPY_BOOL, size)


cdef const int64_t* bounds_of(bounds, Py_ssize_t total) except NULL:
    """Where groups start, and where the last ends. Together they must have `total` entries."""
    cdef Py_ssize_t i, count = len(bounds) - 1
    cdef const int64_t* bound = int64s(bounds, 1)
    cdef bint is_sound = bound[0] == 0 and bound[count] == total
    for i in range(count):
        is_sound &= bound[i] <= bound[i + 1]
    if not is_sound:
        raise ValueError("expected bounds that rise from 0 to the total")
    return bound


cdef inline Py_ssize_t last_up_to(
    const int64_t* rising, Py_ssize_t count, int64_t value
) noexcept nogil:
    """The index of the last entry that is at most `value`, or else 0."""
    cdef Py_ssize_t first = 0
    while count > 1:
        first += count // 2 * (rising[first + count // 2] <= value)
        count -= count // 2
    return first


def is_in(rising, values):
    """Whether each value is among the `rising` ones."""
    cdef Py_ssize_t i, count = len(rising), size = len(values)
    result = np.zeros(size, bool)
    cdef const int64_t* known = int64s(rising, count)
    cdef const int64_t* value = int64s(values, size)
    cdef uint8_t* out = flags(result, size)
    with nogil:
        for i in range(size if count else 0):
            out[i] = known[last_up_to(known, count, value[i])] == value[i]
    return result


cdef inline int32_t heaviest(
    const int32_t* values, const double* weights, Py_ssize_t count
) noexcept nogil:
    """The value with the most weight, or -1 if there is none. The earlier one wins a tie."""
    cdef Py_ssize_t i, j
    cdef int32_t best = -1
    cdef double total, most = -1
    for i in range(count):
        if values[i] >= 0 and values[i] != best:
            total = 0
            for j in range(i, count):
                total += weights[j] * (values[j] == values[i])
            if total > most:
                best, most = values[i], total
    return best


def count_codes(codes, Py_ssize_t n_names):
    """How often each name is used."""
    result = np.zeros(n_names + 1, np.int64)
    codes = np.ascontiguousarray(codes, np.int32)
    cdef Codes given = codes_of(codes)
    cdef int64_t* count = int64s(result, n_names + 1)
    cdef Py_ssize_t i
    with nogil:
        for i in range(given.size):
            count[given.values[i] if is_below(given.values[i], n_names) else n_names] += 1
    return result[:n_names]


def group_bounds(items, Py_ssize_t n_items):
    """Where the entries of each item start once they are in order, and where the last end."""
    result = np.zeros(n_items + 1, np.int64)
    cdef Py_ssize_t i, size = len(items)
    cdef const int64_t* item = int64s(items, size)
    cdef int64_t* bound = int64s(result, n_items + 1)
    with nogil:
        for i in range(size):
            if is_below(item[i], n_items):
                bound[item[i] + 1] += 1
        for i in range(n_items):
            bound[i + 1] += bound[i]
    return result
