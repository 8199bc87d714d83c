"""Grouping without sorting, for the features of a learned ensemble."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint64_t

from ..._decoders.arrays cimport doubles, int32s, int64s

import numpy as np

cnp.import_array()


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
                (<uint64_t>values[i] * 0x9E3779B97F4A7C15ULL + <uint64_t>numbers[i])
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


def sum_elsewhere(keys, values, items):
    """For each entry, the sum of the values that have its key and lie in other runs of `items`."""
    cdef Py_ssize_t i, start = 0, stop = 0, size = len(keys)
    keys, items = np.ascontiguousarray(keys, np.int64), np.ascontiguousarray(items, np.int64)
    values = np.ascontiguousarray(values, np.float64)
    totals, result = np.bincount(keys, values), np.empty(size)
    scratch = np.zeros(len(totals))
    cdef const int64_t* key = int64s(keys, size)
    cdef const int64_t* item = int64s(items, size)
    cdef const double* value = doubles(values, size)
    cdef const double* total = doubles(totals.view(np.float64), 0)
    cdef double* own = doubles(scratch, 0)
    cdef double* out = doubles(result, size)
    with nogil:
        while start < size:
            while stop < size and item[stop] == item[start]:
                own[key[stop]] += value[stop]
                stop += 1
            for i in range(start, stop):
                out[i] = max(total[key[i]] - own[key[i]], 0.0)
            for i in range(start, stop):
                own[key[i]] = 0
            start = stop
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
