"""The inner loops of a learned ensemble: grouping without sorting, and sums in a fixed order."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint64_t

from ..._decoders.arrays cimport doubles, floats, int32s, int64s

import numpy as np

cnp.import_array()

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


cdef struct Tally:
    uint64_t key
    double shares, unopposed
    float proposed
    bint is_used


cdef inline Tally* tally_of(Tally* table, int bits, uint64_t key) noexcept nogil:
    """The slot that has the key, or else the free one where it belongs."""
    cdef uint64_t slot = key * MIX >> (64 - bits)
    while table[slot].is_used and table[slot].key != key:
        slot = (slot + 1) & ((<uint64_t>1 << bits) - 1)
    return &table[slot]


def sum_elsewhere(keys, shares, items, rows, proposers):
    """Three sums for each of the `rows`, over the entries with its key in other runs of `items`.

    They are of the shares; of the entries that are unopposed; and of those together with the other
    `rows` that its proposers propose, as a mean over them. `proposers` is ``(rows, parsers)``.
    """
    keys, items = np.ascontiguousarray(keys, np.int64), np.ascontiguousarray(items, np.int64)
    rows, shares = np.ascontiguousarray(rows, np.int64), np.ascontiguousarray(shares, np.float32)
    proposers = np.ascontiguousarray(proposers.T, np.float32)
    cdef Py_ssize_t i, j, k, size = len(keys), n_rows = len(rows), n_parsers = len(proposers)
    # Only the keys of the rows are counted, so the table stays in the cache.
    cdef int bits = int(n_rows + n_rows // 2 + 1).bit_length()
    scratch = np.zeros((sizeof(Tally) // 8 << bits) + 2 * n_rows, np.int64)
    result = np.zeros((3, n_rows))
    cdef const uint64_t* key = <uint64_t*>int64s(keys, size)
    cdef const int64_t* item = int64s(items, size)
    cdef const int64_t* row = int64s(rows, n_rows)
    cdef const float* share = floats(shares, size)
    cdef const float* proposer = floats(proposers, n_rows * n_parsers)
    cdef double* weight = <double*>int64s(scratch, 0)
    cdef Tally** tallies = <Tally**>(weight + n_rows)
    cdef Tally* table = <Tally*>(weight + 2 * n_rows)
    cdef Tally* tally
    cdef double* out = doubles(result, 0)
    cdef double* own = out + 2 * n_rows
    cdef double shared, unopposed
    with nogil:
        for k in range(n_rows):
            tallies[k] = tally_of(table, bits, key[row[k]])
            tallies[k].key, tallies[k].is_used = key[row[k]], True
        for i in range(size):
            tally = tally_of(table, bits, key[i])  # nothing reads the sums of a free slot
            tally.shares += share[i]
            tally.unopposed += share[i] > 0.999
        for _ in range(n_parsers):
            for k in range(n_rows):
                tallies[k].proposed += proposer[k]
            for k in range(n_rows):
                own[k] += proposer[k] * (tallies[k].proposed - 1)
                weight[k] += proposer[k]
            for k in range(n_rows):
                tallies[k].proposed = 0
            proposer += n_rows
        for k in range(n_rows):
            i = j = row[k]
            shared, unopposed = tallies[k].shares, tallies[k].unopposed
            while j and item[j - 1] == item[i]:
                j -= 1
            while j < size and item[j] == item[i]:
                shared -= share[j] * (key[j] == key[i])
                unopposed -= (share[j] > 0.999) & (key[j] == key[i])
                j += 1
            out[k], out[n_rows + k] = max(shared, 0.0), unopposed
            own[k] = own[k] / max(weight[k], 1.0) + unopposed
    return result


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


def weighted(matrix, weights):
    """``matrix @ weights`` in float32. Unlike BLAS, it adds in the same order on every machine."""
    columns = np.ascontiguousarray(matrix.T, np.float32)
    weights = np.ascontiguousarray(weights, np.float32)
    cdef Py_ssize_t i, k, size = len(matrix), count = len(weights)
    result = np.zeros(size, np.float32)
    cdef const float* column = floats(columns, size * count)
    cdef const float* weight = floats(weights, count)
    cdef float* out = floats(result, size)
    cdef float factor
    with nogil:
        for k in range(count):
            factor = weight[k]
            for i in range(size):
                out[i] += factor * column[i]
            column += size
    return result


cdef extern from *:
    """
    /* Scores UNITS rectified units for one candidate. The sums are named one by one, so that
       they stay in vector registers, and each runs in one order on every machine. */
    #define UNITS 32
    #define EACH(step) \\
        step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7)
    #define DECLARE(k) float sum##k[4] = {0};
    #define ADD(k) for (int u = 0; u < 4; u++) sum##k[u] += row[4 * k + u];
    #define ADD_TIMES(k) for (int u = 0; u < 4; u++) sum##k[u] += value * row[4 * k + u];
    #define STORE(k) for (int u = 0; u < 4; u++) sums[4 * k + u] = sum##k[u];
    static float score_units(const float *weights, const float *values, Py_ssize_t n_values,
                             const int32_t *rows, Py_ssize_t n_rows, const float *output) {
        float sums[UNITS], totals[4] = {0};
        EACH(DECLARE)
        for (Py_ssize_t f = 0; f < n_values; f++) {
            const float value = values[f], *row = weights + f * UNITS;
            EACH(ADD_TIMES)
        }
        for (Py_ssize_t c = 0; c < n_rows; c++) {
            const float *row = weights + (Py_ssize_t)rows[c] * UNITS;
            EACH(ADD)
        }
        EACH(STORE)
        for (int u = 0; u < UNITS; u++) sums[u] = (sums[u] > 0 ? sums[u] : 0) * output[u];
        for (int k = 0; k < UNITS; k += 4)
            for (int u = 0; u < 4; u++) totals[u] += sums[k + u];
        return (totals[0] + totals[1]) + (totals[2] + totals[3]);
    }
    """
    enum: UNITS
    float score_units(
        const float* weights, const float* values, Py_ssize_t n_values,
        const int32_t* rows, Py_ssize_t n_rows, const float* output,
    ) noexcept nogil

BLOCK = UNITS


def network_scores(Py_ssize_t size, values, categories, direct, weights, output, bounds):
    """The score of each candidate, from lists of float32 features and of int32 categories.

    `direct` weighs the features and the bias, and `output` the rectified units. `weights` is
    ``(blocks, inputs, BLOCK)``, with inputs for the features, the bias and, from `bounds[k]` on,
    each value of category k.
    """
    cdef Py_ssize_t i, k, block, n_values = len(values), n_rows = len(categories)
    cdef Py_ssize_t n_blocks = len(weights), n_inputs = weights.shape[1]
    if bounds[0] != n_values + 1 or bounds[n_rows] != n_inputs or (np.diff(bounds) < 1).any():
        raise ValueError("the weights do not fit the inputs")
    result, pointers = np.empty(size, np.float32), np.empty(n_values + n_rows, np.int64)
    own_values, own_rows = np.ones(n_values + 1, np.float32), np.empty(n_rows, np.int32)
    cdef const float** value = <const float**>int64s(pointers, 0)
    cdef const int32_t** category = <const int32_t**>(value + n_values)
    for k in range(n_values):
        value[k] = floats(values[k], size)
    for k in range(n_rows):
        category[k] = int32s(categories[k], size)
    cdef const int32_t* bound = int32s(bounds, n_rows + 1)
    cdef const float* slope = floats(direct, n_values + 1)
    cdef const float* weight = floats(weights, n_blocks * n_inputs * UNITS)
    cdef const float* factor = floats(output, n_blocks * UNITS)
    cdef float* own_value = floats(own_values, 0)
    cdef int32_t* own_row = int32s(own_rows, 0)
    cdef float* out = floats(result, 0)
    cdef float total
    with nogil:
        for i in range(size):
            total = slope[n_values]
            for k in range(n_values):
                own_value[k] = value[k][i]
                total += slope[k] * own_value[k]
            for k in range(n_rows):
                own_row[k] = min(bound[k] + max(category[k][i], 0), bound[k + 1] - 1)
            for block in range(n_blocks):
                total += score_units(
                    weight + block * n_inputs * UNITS, own_value, n_values + 1,
                    own_row, n_rows, factor + block * UNITS,
                )
            out[i] = total
    return result
