# How usual an outcome is in its context, elsewhere in the text.

cdef enum:
    DIRECT_BITS = 18  # a key of so many bits is its own place in a table

cdef struct Tally:
    uint32_t key  # 0 while the slot is free
    uint32_t total

cdef struct Row:
    int32_t place  # in the result
    int32_t entry, first, stop  # among all the candidates: itself, and those of its item
    Tally* tally


cdef inline Tally* tally_of(Tally* table, int bits, uint32_t key) noexcept nogil:
    """The slot that has the key, or else the free one where it belongs."""
    cdef uint32_t slot = key >> (32 - bits)
    # One test for both ends, since which of them comes is past predicting.
    while <uint64_t>(table[slot].key ^ key) * table[slot].key:
        slot = (slot + 1) & ((<uint32_t>1 << bits) - 1)
    return &table[slot]


cdef int extend_keys(
    uint32_t* keys, int width, const int32_t* codes, Py_ssize_t size
) noexcept nogil:
    """Add a column to keys of `width` bits, and return their new width.

    Past `DIRECT_BITS` they turn into hashes, which are odd and so never 0.
    """
    cdef Py_ssize_t i
    cdef uint32_t used = 0, factor = <uint32_t>(MIX >> 32)
    cdef int wider = width
    for i in range(size if width <= DIRECT_BITS else 0):
        used |= <uint32_t>codes[i] + 2
    while used:
        used, wider = used >> 1, wider + 1
    if wider <= DIRECT_BITS:
        for i in range(size):
            keys[i] += (<uint32_t>codes[i] + 2) << width
    elif width <= DIRECT_BITS:
        for i in range(size):
            keys[i] = (keys[i] * <uint32_t>0x85EBCA6BU + <uint32_t>codes[i] * factor) * 2 + 1
    else:
        for i in range(size):
            keys[i] = keys[i] * <uint32_t>0xC2B2AE35U + <uint32_t>codes[i] * (2 * factor)
    return wider


cdef class Counts:
    """Sums the `shares` of candidates that are alike, for each of the `rows`.

    Only those in other runs of `items` count. A hash has 31 bits, so about one sum in 100,000 has
    a stranger in it.
    """

    cdef object arrays
    cdef Py_ssize_t size, n_rows
    cdef float unit  # of the shares, which are whole numbers here so that they subtract exactly
    cdef uint32_t* shares
    cdef uint32_t* keys
    cdef uint32_t* direct
    cdef Row* rows
    cdef Tally* table
    cdef int bits

    def __init__(self, shares, items, rows):
        cdef Py_ssize_t k, first, size = len(items), n_rows = len(rows)
        self.size, self.n_rows = size, n_rows
        # Only the keys of the rows enter the table, so it stays in the cache.
        self.bits = int(max(min(8 * n_rows, size // 2), n_rows + n_rows // 8) + 1).bit_length()
        cdef float one = 2.0 ** (31 - int(size | 255).bit_length())
        whole, table = np.empty(2 * size + (1 << DIRECT_BITS), np.int32), np.zeros(1 << self.bits)
        own = np.empty((2, n_rows, sizeof(Row) // 4), np.int32)
        self.arrays, self.unit = (whole, table, own), 1 / one
        self.shares, self.table = <uint32_t*>int32s(whole, 0), <Tally*>doubles(table, 0)
        self.keys, self.direct = self.shares + size, self.shares + 2 * size
        self.rows = <Row*>int32s(own, 0)
        cdef const float* part = floats(shares, size)
        cdef const int64_t* item = int64s(items, size)
        cdef const int64_t* row = indices(rows, n_rows, 0, size)
        cdef Row* given = self.rows + n_rows
        cdef Py_ssize_t starts[10]
        memset(starts, 0, sizeof(starts))
        with nogil:
            for k in range(size):
                self.shares[k] = <int32_t>(part[k] * one + <float>0.5)
            for k in range(n_rows):
                first = row[k]
                while first and item[first - 1] == item[row[k]]:
                    first -= 1
                given[k] = Row(k, row[k], first, run_end(item, row[k], size), NULL)
                starts[min(given[k].stop - first, 8) + 1] += 1
            # In the order of their items' sizes, the loops over those are predictable.
            for k in range(9):
                starts[k + 1] += starts[k]
            for k in range(n_rows):
                first = min(given[k].stop - given[k].first, 8)
                self.rows[starts[first]] = given[k]
                starts[first] += 1

    def rates(self, outcome, context):
        """The outcome's part of its context's sum, and a quarter of the logarithm of that.

        Both are lists of int32 columns with an entry for each candidate. Small codes from -2 on are
        the fastest.
        """
        cdef const int32_t* columns[8]
        cdef Py_ssize_t i, k, n_context = len(context), count = n_context + len(outcome)
        if not 0 < n_context < count <= 8:
            raise ValueError("expected a context, an outcome, and at most 8 columns")
        for k, column in enumerate([*context, *outcome]):
            columns[k] = int32s(column, self.size)
        result = np.empty((2, self.n_rows), np.float32)
        cdef float* seen = floats(result, 0)
        cdef float* met = seen + self.n_rows
        cdef Py_ssize_t n_rows = self.n_rows
        cdef int width = 0
        cdef float total
        with nogil:
            memset(self.keys, 0, self.size * sizeof(uint32_t))
            for k in range(count):
                width = extend_keys(self.keys, width, columns[k], self.size)
                if k + 1 == n_context:
                    self.add_up(width <= DIRECT_BITS, met)
            self.add_up(width <= DIRECT_BITS, seen)
            for i in range(n_rows):
                total = met[i] + <float>1
                met[i] = logarithm((seen[i] + <float>0.1) / total) * <float>0.25
                seen[i] /= total
        return result

    cdef void add_up(self, bint is_direct, float* sums) noexcept nogil:
        """Only the rows' sums are cleared, since no other is read."""
        cdef const uint32_t* keys = self.keys
        cdef const uint32_t* shares = self.shares
        cdef uint32_t* direct = self.direct
        cdef Tally* table = self.table
        cdef Row* rows = self.rows
        cdef Py_ssize_t i, k, size = self.size, n_rows = self.n_rows
        cdef int bits = self.bits
        cdef uint32_t key, total
        cdef float unit = self.unit
        if is_direct:
            for k in range(n_rows):
                direct[keys[rows[k].entry]] = 0
            for i in range(size):
                direct[keys[i]] += shares[i]
        else:
            for k in range(n_rows):
                key = keys[rows[k].entry]
                rows[k].tally = tally_of(table, bits, key)
                rows[k].tally[0] = Tally(key, 0)
            for i in range(size):
                tally_of(table, bits, keys[i]).total += shares[i]
        for k in range(n_rows):
            key = keys[rows[k].entry]
            if is_direct:
                total = direct[key]
            else:
                total, rows[k].tally.key = rows[k].tally.total, 0
            i = rows[k].first
            while i != rows[k].stop:
                total -= shares[i] & -<uint32_t>(keys[i] == key)
                i += 1
            sums[rows[k].place] = <int32_t>total * unit
