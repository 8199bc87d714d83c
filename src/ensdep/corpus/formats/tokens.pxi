# A token's part of the running text that files are aligned by: its bytes, less any spaces.

cdef inline uint32_t first_bytes(Field text, Py_ssize_t* size) noexcept nogil:
    """The bytes of the first character as one number, and in ``size`` how many they are."""
    cdef uint32_t value = text.start[0]
    cdef Py_ssize_t i
    size[0] = min(1 + (value >= 0xC0) + (value >= 0xE0) + (value >= 0xF0), text.size)
    for i in range(1, size[0]):
        value = value << 8 | text.start[i]
    return value


cdef inline bint is_space(uint32_t character) noexcept nogil:
    """Unicode's category Zs, which the CoNLL 2018 scorer takes out of tokens."""
    return 0xE28080 <= character <= 0xE2808A or character in (
        0x20, 0xC2A0, 0xE19A80, 0xE280AF, 0xE2819F, 0xE38080
    )


cdef inline uint64_t bytes_from(uint64_t eight, uint64_t lowest) noexcept nogil:
    """Sets the top bit of each byte whose other bits make ``lowest`` or more."""
    return (eight & 0x7F7F7F7F7F7F7F7FULL) + (128 - lowest) * 0x0101010101010101ULL


cdef inline bint may_have_space(Field form) noexcept nogil:
    """Whether a padded token has a byte that begins white space: up to 20, C2, or E1 to E3."""
    cdef uint64_t eight, leads, found = 0
    while form.size > 0:
        memcpy(&eight, form.start, 8)
        leads = bytes_from(eight, 0x42) ^ bytes_from(eight, 0x43)
        leads |= bytes_from(eight, 0x61) ^ bytes_from(eight, 0x64)
        found |= (leads & eight | ~(bytes_from(eight, 0x21) | eight)) & mask_for(form).first
        form = after(form, 8)
    return found & 0x8080808080808080ULL != 0


cdef int32_t put_spaced_token(Growing* characters, Field form) except -1 nogil:
    if not may_have_space(form):
        put_field(characters, form)
        return <int32_t>form.size
    cdef Py_ssize_t size, i, width = 0
    cdef byte* out = characters.data + characters.size
    cdef uint32_t character
    cdef bint is_white = True
    while form.size:
        character = first_bytes(form, &size)
        if not is_space(character):
            is_white &= 0x09 <= character <= 0x0D or 0x1C <= character <= 0x1F or (
                character in (0xC285, 0xE280A8, 0xE280A9)
            )
            for i in range(size):
                out[width + i] = form.start[i]
            width += size
        form = after(form, size)
    if is_white:
        return 0
    characters.size += width
    return <int32_t>width


cdef inline int32_t put_token(Growing* characters, Field form) except -1 nogil:
    """Append a padded token and return its bytes. One that is only white space adds none."""
    cdef Prefix text = padded_prefix(form), mask = mask_for(form)
    cdef uint64_t lowest = 0x2121212121212121ULL
    make_room(characters, form.size + 16)
    # A byte's top bit ends up set if it is a space, a control character or not ASCII.
    if form.size > 16 or 0x8080808080808080ULL & (
        (text.first - (lowest & mask.first)) | text.first
        | (text.second - (lowest & mask.second)) | text.second
    ):
        return put_spaced_token(characters, form)
    memcpy(characters.data + characters.size, form.start, 16)
    characters.size += form.size
    return <int32_t>form.size
