# The distinct strings of a column, in a hash table with open addressing.

# A field's first sixteen bytes, padded with zeros. Nearly every tag, label and form fits.
cdef struct Prefix:
    uint64_t first
    uint64_t second

cdef struct Entry:
    Prefix prefix
    int64_t start  # in `strings`
    int32_t size  # 0 in a free slot
    int32_t code

cdef struct Vocabulary:
    Growing table
    Growing strings  # each followed by a line feed
    int32_t count
    int shift  # 64 less the bits of a slot's number

cdef const byte* KEEP = b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff" \
    b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"


cdef inline Prefix mask_for(Field field) noexcept nogil:
    cdef Prefix mask
    memcpy(&mask, KEEP + 16 - min(field.size, 16), 16)
    return mask


cdef inline Prefix padded_prefix(Field field) noexcept nogil:
    """The prefix of a field from whose start sixteen bytes can be read."""
    cdef Prefix prefix, mask = mask_for(field)
    memcpy(&prefix, field.start, 16)
    prefix.first &= mask.first
    prefix.second &= mask.second
    return prefix


cdef inline Prefix prefix_of(Field field, const byte* readable) noexcept nogil:
    """The prefix of a field that lies before ``readable``, or is BLANK."""
    cdef byte[16] padded
    if field.start != BLANK.start and readable - field.start < 16:
        memset(padded, 0, 16)
        field.start = <const byte*>memcpy(padded, field.start, min(field.size, 16))
    return padded_prefix(field)


cdef inline uint64_t short_hash(Prefix prefix) noexcept nogil:
    return prefix.first * 0x9E3779B97F4A7C15ULL + prefix.second * 0xC2B2AE3D27D4EB4FULL


cdef inline uint64_t hash_of(Prefix prefix, Field field) noexcept nogil:
    cdef uint64_t eight, value = short_hash(prefix)
    cdef Py_ssize_t i = 16
    while i < field.size:
        memcpy(&eight, field.start + min(i, field.size - 8), 8)
        value = (value ^ value >> 32 ^ eight) * 0x9E3779B97F4A7C15ULL
        i += 8
    return value


cdef inline Entry* slot_for(const Vocabulary* names, Prefix prefix, Field field) noexcept nogil:
    cdef size_t slot = hash_of(prefix, field) >> names.shift
    cdef Entry* entry
    while True:
        entry = <Entry*>names.table.data + slot
        if entry.prefix.first == prefix.first and entry.prefix.second == prefix.second:
            if entry.size == field.size and (
                field.size <= 16
                or memcmp(names.strings.data + entry.start, field.start, field.size) == 0
            ):
                return entry
        if entry.size == 0:
            return entry
        slot = (slot + 1) & (~0ULL >> names.shift)


cdef int enlarge_table(Vocabulary* names) except -1 nogil:
    cdef Growing old = names.table, table = Growing(NULL, 0, 0)
    cdef Py_ssize_t i, size = max(4 * old.size, <Py_ssize_t>(1024 * sizeof(Entry)))
    cdef const Entry* entry
    enlarge(&table, size)
    memset(table.data, 0, size)
    table.size = size
    names.table, names.shift = table, names.shift - 2 if old.size else 64 - 10
    for i in range(old.size // <Py_ssize_t>sizeof(Entry)):
        entry = <Entry*>old.data + i
        if entry.size:
            slot_for(
                names, entry.prefix, Field(names.strings.data + entry.start, entry.size)
            )[0] = entry[0]
    PyMem_RawFree(old.data)
    return 0


cdef int32_t add_name(Vocabulary* names, Prefix prefix, Field field) except -1 nogil:
    if 2 * names.count * <Py_ssize_t>sizeof(Entry) >= names.table.size:
        enlarge_table(names)
    cdef Entry entry
    entry.prefix, entry.start = prefix, names.strings.size
    entry.size, entry.code = <int32_t>field.size, names.count
    put_field(&names.strings, field)
    put_byte(&names.strings, c'\n')
    slot_for(names, prefix, field)[0] = entry
    names.count += 1
    return entry.code


cdef int32_t code_of(Vocabulary* names, Field field, const byte* readable) except -1 nogil:
    """Number the strings, none of which is empty, in order of appearance."""
    cdef Prefix prefix = prefix_of(field, readable)
    cdef const Entry* entry
    if names.count:
        entry = slot_for(names, prefix, field)
        if entry.size:
            return entry.code
    return add_name(names, prefix, field)


cdef inline int32_t padded_code_of(Vocabulary* names, Field field) except -1 nogil:
    """As ``code_of``, with the usual case inline. The vocabulary has been prepared."""
    cdef Prefix prefix = padded_prefix(field)
    cdef const Entry* entry = <Entry*>names.table.data + (short_hash(prefix) >> names.shift)
    # Text has no zero byte, so equal prefixes of short fields have equal sizes.
    if entry.prefix.first == prefix.first and entry.prefix.second == prefix.second:
        if field.size < 16:
            return entry.code
    return code_of(names, field, field.start + 16)


cdef int prepare(Vocabulary* names, tuple known) except -1:
    """Give the first numbers to known names."""
    cdef Field field
    enlarge_table(names)
    for name in known:
        encoded = name.encode()
        field = bytes_of(encoded)
        code_of(names, field, field.start + field.size)
    return 0


cdef tuple names_in(const Vocabulary* names):
    if not names.count:
        return ()
    cdef str joined = names.strings.data[:names.strings.size - 1].decode("utf-8", "replace")
    return tuple(joined.split("\n"))


cdef void free_vocabulary(Vocabulary* names) noexcept nogil:
    PyMem_RawFree(names.table.data)
    PyMem_RawFree(names.strings.data)


def recode(codes, table, partners=None, heads=None, out=None):
    """``table[codes[partners]]``, but -1 where a code, a partner or a head is negative."""
    cdef Py_ssize_t i, at, n_codes = len(codes), n_names = len(table)
    cdef Py_ssize_t count = n_codes if partners is None else len(partners)
    if out is None:
        out = new_array(count, cnp.NPY_INT32)
    cdef const int32_t* old = int32s(codes, n_codes)
    cdef const int32_t* lookup = int32s(table, n_names)
    cdef const int64_t* picked = int64s(partners, count)
    cdef const int32_t* present = int32s(heads, count)
    cdef int32_t* new = int32s(out, count)
    cdef int32_t code, is_known
    with nogil:
        for i in range(count):
            at = picked[i] if picked else i
            code = old[at] if <size_t>at < <size_t>n_codes else -1
            # Blanks come at random, so they get no branch.
            is_known = -(<size_t>code < <size_t>n_names)
            new[i] = lookup[code & is_known] | ~is_known if n_names else -1
        for i in range(count if present else 0):
            new[i] |= -(present[i] < 0)
    return out


def number_lines(bytes data not None):
    """A number for each line that ends in a line feed, which is equal for equal lines."""
    cdef Field rest = bytes_of(data), line
    cdef Owner codes = Owner()
    cdef Vocabulary names
    memset(&names, 0, sizeof(names))
    try:
        while up_to(rest, c'\n').size < rest.size:
            line = Field(rest.start, up_to(rest, c'\n').size + 1)
            put_int32(&codes.memory, code_of(&names, line, rest.start + rest.size))
            rest = after(rest, line.size)
    finally:
        free_vocabulary(&names)
    return hand_over(&codes.memory, codes.memory.size // 4, cnp.NPY_INT32)
