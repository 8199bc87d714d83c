# Grouping without sorting.

cdef uint64_t MIX = 0x9E3779B97F4A7C15ULL


def number(*columns):
    """Number the combinations of the columns' values, below a small multiple of their length."""
    size, count = len(columns[0]), 1
    result = np.zeros(size, np.int64)
    for column in columns:
        column = np.ascontiguousarray(column, np.int64)
        lowest = int(column.min(initial=0))
        span = int(column.max(initial=0)) - lowest + 1
        if count * span <= 2 * size:
            result, count = result * span + (column - lowest), count * span
        else:
            count = number_pairs(result, column)
    return result


cdef Py_ssize_t number_pairs(firsts, seconds) except -1:
    """Put a number for each distinct pair in place of its first, and return how many there are."""
    cdef Py_ssize_t i, slot, count = 0, size = len(firsts)
    cdef int bits = int(2 * size + 1).bit_length()
    table, seen = np.full(1 << bits, -1, np.int32), np.empty(2 * size, np.int64)
    cdef int64_t* numbers = int64s(firsts, size)
    cdef const int64_t* values = int64s(seconds, size)
    cdef int32_t* slots = int32s(table, 1 << bits)
    cdef int64_t* pairs = int64s(seen, 2 * size)
    cdef int32_t found
    with nogil:
        for i in range(size):
            slot = <Py_ssize_t>(
                (<uint64_t>values[i] * MIX + <uint64_t>numbers[i])
                * 0xD6E8FEB86659FD93ULL >> (64 - bits)
            )
            found = slots[slot]
            while found >= 0 and (
                pairs[2 * found] != numbers[i] or pairs[2 * found + 1] != values[i]
            ):
                slot = (slot + 1) & ((<Py_ssize_t>1 << bits) - 1)
                found = slots[slot]
            if found < 0:
                slots[slot] = found = <int32_t>count
                pairs[2 * count], pairs[2 * count + 1] = numbers[i], values[i]
                count += 1
            numbers[i] = found
    return count


def best_of(values, items):
    """The index of the first largest value in each run of `items`."""
    cdef Py_ssize_t i, count = 0, size = len(items)
    values, items = np.ascontiguousarray(values, np.float64), np.ascontiguousarray(items, np.int64)
    result = np.empty(size, np.int64)
    cdef const double* value = doubles(values, size)
    cdef const int64_t* item = int64s(items, size)
    cdef int64_t* best = int64s(result, size)
    with nogil:
        for i in range(size):
            if i == 0 or item[i] != item[i - 1]:
                best[count] = i
                count += 1
            elif value[i] > value[best[count - 1]]:
                best[count - 1] = i
    return result[:count]


cdef inline Py_ssize_t run_end(
    const int64_t* items, Py_ssize_t start, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t stop = start + 1
    while stop < size and items[stop] == items[start]:
        stop += 1
    return stop


cdef const int64_t* indices(array, Py_ssize_t size, int64_t lowest, int64_t stop) except? NULL:
    """As `int64s`, for values that must lie from `lowest` up to before `stop`."""
    cdef const int64_t* values = int64s(array, size)
    cdef Py_ssize_t i
    cdef int64_t signs = 0
    for i in range(size):
        signs |= (values[i] - lowest) | (stop - 1 - values[i])
    if signs < 0:
        raise ValueError("an index is out of range")
    return values
