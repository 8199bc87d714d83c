# Turns the arrays of a corpus into the bytes of a file.

# New values for a column, for an attribute in MISC or for a comment.
cdef struct Change:
    int column
    Field key
    const int32_t* codes  # NULL for none at all
    Py_ssize_t n_codes
    Field strings  # the names end to end; NULL if the codes are numbers to write
    const int64_t* bounds
    Py_ssize_t n_names
    bint is_written  # a comment, in the sentence at hand

cdef struct Changes:
    Change* items
    Py_ssize_t count


cdef Changes changes_in(list listed, Growing* memory) except *:
    """Each is ``(column or key, codes, the names joined, their bounds)``."""
    cdef Change change
    for where, codes, strings, bounds in listed:
        memset(&change, 0, sizeof(change))
        if isinstance(where, bytes):
            change.key = bytes_of(where)
        else:
            change.column = where
        if codes is not None:
            change.n_codes = len(codes)
            change.codes = int32s(codes, change.n_codes)
        if strings is not None:
            change.strings, change.n_names = bytes_of(strings), len(bounds) - 1
            change.bounds = int64s(bounds, change.n_names + 1)
            check_offsets(change.bounds, change.n_names, change.strings.size)
        put(memory, &change, sizeof(change))
    return Changes(<Change*>memory.data, len(listed))


cdef inline Field decimal(int64_t value, byte* digits) noexcept nogil:
    """A number written into twenty ``digits``, or ``_`` for a negative one."""
    cdef int first = 20
    if value < 0:
        return BLANK
    while first == 20 or value:
        first -= 1
        digits[first] = c'0' + <uint64_t>value % 10
        value = <uint64_t>value // 10
    return Field(digits + first, 20 - first)


cdef inline Field new_value(const Change* change, Py_ssize_t index) noexcept nogil:
    cdef int32_t code = change.codes[index] if index < change.n_codes else -1
    if not 0 <= code < change.n_names:
        return BLANK
    return Field(
        change.strings.start + change.bounds[code], change.bounds[code + 1] - change.bounds[code]
    )


@cython.final
@cython.auto_pickle(False)
cdef class Editor:
    """Copies clean lines, with changes."""

    cdef Lines lines
    cdef Growing out
    cdef const byte* copied
    cdef Changes fields, attributes, comments
    cdef int id, min_columns, misc
    cdef bint spares_unchanged
    cdef Py_ssize_t word, sentence

    def __dealloc__(self):
        PyMem_RawFree(self.lines.index.data)
        PyMem_RawFree(self.out.data)

    cdef inline int cut(self, Field old) except -1 nogil:
        """Copy the input up to ``old``, and go on after it."""
        put(&self.out, self.copied, old.start - self.copied)
        self.copied = old.start + old.size
        return 0

    cdef inline int edit_word(self, const Line* line) except -1 nogil:
        cdef byte[20] digits
        cdef const Change* change
        cdef const byte* readable = self.lines.text.start + self.lines.text.size
        cdef Field old, new
        cdef Py_ssize_t i
        cdef bint is_changed = False
        for i in range(self.fields.count):
            change = self.fields.items + i
            if change.column >= line.n_fields:
                break
            old = field_at(line, change.column)
            if change.strings.start == NULL and self.word < change.n_codes:
                if change.codes[self.word] >= 0 and natural(old) == change.codes[self.word]:
                    if old.size == 1 or old.start[0] != c'0':
                        continue
                new = decimal(change.codes[self.word], digits)
            else:
                new = new_value(change, self.word)
                if is_same(old, readable, new, change.strings.start + change.strings.size):
                    continue
            is_changed = True
            self.cut(old)
            put_field(&self.out, new)
        if self.attributes.count and (is_changed or not self.spares_unchanged):
            old = field_at(line, self.misc)
            if old.start != BLANK.start and old.start >= self.copied:
                self.edit_misc(old)
        self.word += 1
        return 0

    cdef inline bint is_replaced(self, Field item) noexcept nogil:
        cdef const Change* change
        cdef Py_ssize_t i
        for i in range(self.attributes.count):
            change = self.attributes.items + i
            if item.size > change.key.size and starts_with(item, change.key):
                if change.codes or is_digit(item.start[change.key.size]):
                    return True
        return False

    cdef int edit_misc(self, Field misc) except -1 nogil:
        """Put the new attributes last, in place of any with their keys."""
        cdef const Change* change = self.attributes.items
        cdef Field item, rest = misc
        cdef Py_ssize_t i
        if self.attributes.count == 1 and change.codes == NULL and misc.size <= change.key.size:
            return 0
        self.cut(misc)
        cdef Py_ssize_t start = self.out.size
        while rest.size >= 0 and not is_blank(misc):
            item = up_to(rest, c'|')
            rest = after(rest, item.size + 1)
            if not self.is_replaced(item):
                put_field(&self.out, item)
                put_byte(&self.out, c'|')
        for i in range(self.attributes.count):
            item = new_value(change + i, self.word)
            if not is_blank(item):
                put_field(&self.out, change[i].key)
                put_field(&self.out, item)
                put_byte(&self.out, c'|')
        self.out.size = max(self.out.size - 1, start)
        return put_byte(&self.out, c'_') if self.out.size == start else 0

    cdef int edit_comments(self, const Line* line, Kind kind) except -1 nogil:
        """Rewrite a comment where it stands, or else add it after the sentence's others."""
        cdef Change* change
        cdef Field value
        cdef Py_ssize_t i
        for i in range(self.comments.count):
            change = self.comments.items + i
            if kind == SENTENCE_BREAK:
                change.is_written = False
                continue
            if kind != COMMENT:
                self.cut(Field(line.text.start, 0))
            elif line.text.start >= self.copied and has_key(line.text, change.key, &value):
                self.cut(Field(line.text.start, line.text.size + 1))
            else:
                continue
            value = new_value(change, self.sentence)
            if not change.is_written and not is_blank(value):
                put(&self.out, b"# ", 2)
                put_field(&self.out, change.key)
                put(&self.out, b" = ", 3)
                put_field(&self.out, value)
                put_byte(&self.out, c'\n')
            change.is_written = True
        return 0

    cdef int edit(self, Field chunk) except -1 nogil:
        cdef Line line
        cdef Kind kind
        self.lines.text, self.copied = chunk, chunk.start
        seek(&self.lines, 0, 0)
        make_room(&self.out, chunk.size + chunk.size // 16)
        while next_line(&self.lines, &line):
            kind = kind_of(&line, self.id, self.min_columns)
            if self.comments.count:
                self.edit_comments(&line, kind)
            if kind == WORD:
                self.edit_word(&line)
            self.sentence += kind == SENTENCE_BREAK
        return self.cut(after(chunk, chunk.size))


cdef inline bint is_same(Field a, const byte* a_end, Field b, const byte* b_end) noexcept nogil:
    cdef Prefix first = prefix_of(a, a_end), second = prefix_of(b, b_end)
    return (
        first.first == second.first and first.second == second.second and a.size == b.size
        and (a.size <= 16 or starts_with(a, b))
    )


def edit_lines(
    tuple chunks, layout, list fields, list attributes, list comments, bint spares_unchanged=False
):
    """Copy clean lines with new fields, attributes in MISC and comments.

    ``fields`` are in the order of their columns. An attribute's key ends in ``=``. The value ``_``
    removes an attribute or a comment, and an attribute without codes is removed wherever it is a
    number. With ``spares_unchanged``, a word whose fields stay keeps its attributes too.
    """
    cdef Editor self = Editor()
    cdef Owner first = Owner(), second = Owner(), third = Owner()
    cdef Field text
    cdef Py_ssize_t i
    self.fields = changes_in(fields, &first.memory)
    self.attributes = changes_in(attributes, &second.memory)
    self.comments = changes_in(comments, &third.memory)
    for i in range(self.fields.count):
        if self.fields.items[i].column <= (self.fields.items[i - 1].column if i else -1):
            raise ValueError("the columns must rise")
    self.id, self.min_columns, self.misc = layout.id, layout.min_columns, layout.misc
    self.spares_unchanged = spares_unchanged
    for chunk in chunks:
        text = bytes_of(chunk)
        with nogil:
            self.edit(text)
        PyErr_CheckSignals()
    return copy_of(&self.out)


def blank_lines(offsets, Py_ssize_t n_columns):
    """Lines that hold only an ID, for sentences with these offsets."""
    cdef Py_ssize_t sentence, word, n_sentences = len(offsets) - 1
    cdef const int64_t* bounds = int64s(offsets, n_sentences + 1)
    cdef bytes ending = b"\t_" * (n_columns - 1) + b"\n"
    cdef Field rest = bytes_of(ending)
    cdef Owner out = Owner()
    cdef byte[20] digits
    for sentence in range(n_sentences):
        for word in range(bounds[sentence + 1] - bounds[sentence]):
            put_field(&out.memory, decimal(word + 1, digits))
            put_field(&out.memory, rest)
        put_byte(&out.memory, c'\n')
    return copy_of(&out.memory)


def head_list(heads, offsets, numbers, byte separator):
    """One line per sentence: its number, unless ``numbers`` is None, and then its heads."""
    cdef Py_ssize_t sentence, word, n_sentences = len(offsets) - 1
    cdef const int64_t* bounds = int64s(offsets, n_sentences + 1)
    cdef const int64_t* first = int64s(numbers, n_sentences)
    cdef const int32_t* values = int32s(heads, len(heads))
    cdef Owner out = Owner()
    cdef byte[20] digits
    check_offsets(bounds, n_sentences, len(heads))
    with nogil:
        for sentence in range(n_sentences):
            if first:
                put_field(&out.memory, decimal(first[sentence], digits))
            for word in range(bounds[sentence], bounds[sentence + 1]):
                if first or word > bounds[sentence]:
                    put_byte(&out.memory, separator)
                put_field(&out.memory, decimal(values[word], digits))
            put_byte(&out.memory, c'\n')
    return copy_of(&out.memory)
