# The scanner for the layouts with one word a line.
#
# One pass gives the arrays of a corpus and a clean copy of the input: LF endings, fields between
# single tabs, ``_`` for an empty field, and one blank line after each sentence. The writer relies
# on that form. Input that already has it is not copied.

# How far the scanner has come.
cdef struct Progress:
    Py_ssize_t at
    int64_t n_lines
    Py_ssize_t clean_size
    Py_ssize_t n_words, n_sentences, n_characters, n_faults


@cython.final
@cython.auto_pickle(False)
cdef class Scanner:
    cdef Lines lines
    cdef int id, form, spare_form, pos, spare_pos, head, label
    cdef int min_columns, max_columns, padded_columns
    cdef int plain_columns  # of the lines that `add_plain_words` takes; 0 if it takes none
    cdef bint lenient, drops_heads, reads_tags, is_quoted
    # One entry per word; `edges` has a zero first.
    cdef Growing heads, labels, tags, edges, multiword, word_lines
    cdef Py_ssize_t n_words, word_capacity
    cdef Vocabulary label_names, tag_names
    # One entry per sentence, after a zero.
    cdef Growing offsets, clean_bounds
    cdef Growing characters
    # The clean copy is `clean`, and then the input from `copied` on.
    cdef Growing clean
    cdef Py_ssize_t copied
    # The normal form of the line at hand.
    cdef Growing scratch, scratch_stops, unquoted
    # The sentence at hand.
    cdef int64_t length, token_end, token_line, first_line, largest_head
    cdef Progress before_comments
    # A sentence is given out once the next has begun, because comments that end the file join the
    # last one. `ended` is the progress after the last sentence, `done` after the last given out.
    cdef Progress ended, done
    cdef bint is_at_break, follows_loss
    cdef list faults

    def __dealloc__(self):
        PyMem_RawFree(self.lines.index.data)
        PyMem_RawFree(self.heads.data)
        PyMem_RawFree(self.labels.data)
        PyMem_RawFree(self.tags.data)
        PyMem_RawFree(self.edges.data)
        PyMem_RawFree(self.multiword.data)
        PyMem_RawFree(self.word_lines.data)
        PyMem_RawFree(self.offsets.data)
        PyMem_RawFree(self.clean_bounds.data)
        PyMem_RawFree(self.characters.data)
        PyMem_RawFree(self.clean.data)
        PyMem_RawFree(self.scratch.data)
        PyMem_RawFree(self.scratch_stops.data)
        PyMem_RawFree(self.unquoted.data)
        free_vocabulary(&self.label_names)
        free_vocabulary(&self.tag_names)

    cdef inline Progress progress(self, Py_ssize_t at, int64_t n_lines) noexcept nogil:
        return Progress(
            at, n_lines, self.clean.size + at - self.copied,
            self.n_words, self.offsets.size // 8 - 1, self.characters.size, self.ended.n_faults,
        )

    cdef inline Progress before(self, Field line) noexcept nogil:
        """The progress before the line just read."""
        return self.progress(self.lines.at - line.size - 1, self.lines.number - 1)

    cdef int cut_clean_copy(self, Py_ssize_t size, Py_ssize_t resume) except -1 nogil:
        """End the clean copy at ``size``. It goes on with the input from ``resume``."""
        if size > self.clean.size:
            put(&self.clean, self.lines.text.start + self.copied, size - self.clean.size)
        self.clean.size, self.copied = size, resume
        return 0

    cdef int rewrite(self, Field line, Field text) except -1 nogil:
        """Put ``text`` and a line feed in place of the line just read, or nothing if it is NULL."""
        if text.start and text.size == line.size and starts_with(line, text):
            return 0
        self.cut_clean_copy(self.before(line).clean_size, self.lines.at)
        if text.start:
            put_field(&self.clean, text)
            put_byte(&self.clean, c'\n')
        return 0

    cdef int add_field(self, Field field) except -1 nogil:
        put_field(&self.scratch, field)
        put_int32(&self.scratch_stops, <int32_t>self.scratch.size)
        return put_byte(&self.scratch, c'\t')

    cdef Py_ssize_t normalise(self, Field text, bint is_range, Line* line) except -1 nogil:
        """Make ``line`` the clean form of ``text``, and return the number of fields that it had."""
        cdef byte separator = c'\t' if up_to(text, c'\t').size < text.size else c' '
        cdef Py_ssize_t n_fields = 0, n_filled = 0, raw_size
        cdef Field field
        self.scratch.size = self.scratch_stops.size = 0
        put_int32(&self.scratch_stops, -1)
        while text.size >= 0:
            field = Field(text.start, 0)
            while field.size < text.size and text.start[field.size] != separator:
                field.size += 1
            raw_size = field.size
            text = after(text, raw_size + 1)
            while field.size and field.start[field.size - 1] in b" \r":
                field.size -= 1
            field = unindented(field)
            if field.size:
                n_filled = n_fields + 1
            elif raw_size and n_fields == self.form and n_fields:
                field, n_filled = Field(<const byte*>b" ", 1), n_fields + 1
            elif separator == c' ' or n_fields >= self.max_columns:
                continue
            if not field.size or (is_range and n_fields in (self.head, self.label)):
                field = BLANK
            self.add_field(field)
            n_fields += 1
        # Tabs after the last column that a line needs are padding, not empty columns.
        n_fields = min(n_fields, max(n_filled, self.min_columns))
        self.scratch_stops.size = 4 * (n_fields + 1)
        self.scratch.size = (<int32_t*>self.scratch_stops.data)[n_fields] + 1
        line.n_fields = max(n_fields, self.padded_columns, self.min_columns if is_range else 0)
        for _ in range(n_fields, line.n_fields):
            self.add_field(BLANK)
        make_room(&self.scratch, 16)
        line.text = Field(self.scratch.data, self.scratch.size - 1)
        line.origin, line.stops = self.scratch.data, <uint32_t*>self.scratch_stops.data + 1
        return n_fields

    cdef inline void begin_sentence(self, int64_t line_number) noexcept nogil:
        if not self.first_line:
            self.first_line, self.done = line_number, self.ended

    cdef int add_comment(self, Field line, Field text) except -1 nogil:
        if self.length and self.before_comments.n_words != self.n_words:
            self.before_comments = self.before(line)
        return self.rewrite(line, text)

    cdef int is_remark(self, Field text, const Line* raw) except -1 nogil:
        """Whether an unpadded line that looks like a comment or markup is one, and not a word."""
        cdef Line line
        cdef Field first = up_to(text, c'\t')
        if self.id == 0:
            return text.start[0] == c'#' or first.size == text.size
        if first.size < text.size:
            return text.start[0] == c'#' and raw.n_fields < self.min_columns
        if text.start[0] == c'#' and raw.n_fields >= self.min_columns > 1:
            return starts_with(text, Field(<const byte*>b"# ", 2))
        if self.normalise(text, False, &line) != self.min_columns:
            return True
        return integer(field_at(&line, self.head)) < 0

    cdef int add_other_line(self, const Line* raw) except -1 nogil:
        """Take any line but a clean word or sentence break."""
        cdef Line line
        cdef Field text = trimmed(raw.text), nothing = Field(NULL, 0)
        cdef Py_ssize_t n_fields, expected
        if self.is_quoted:
            self.unquoted.size = 0
            put_unquoted(&self.unquoted, text)
            text = trimmed(Field(self.unquoted.data, self.unquoted.size))
        cdef Field bare = unpadded(text)
        if bare.size and (bare.start[0] == c'#' or is_markup(bare)) and self.is_remark(bare, raw):
            if bare.start[0] == c'#':
                return self.add_comment(raw.text, bare)
            if bare.start[0] == c'<' and bare.start[bare.size - 2] == c'/':
                return self.rewrite(raw.text, nothing)
            text.size = 0
        if text.size == 0:
            self.rewrite(raw.text, text if self.first_line else nothing)
            return self.end_sentence()
        self.begin_sentence(self.lines.number)
        n_fields = self.normalise(text, False, &line)
        cdef int64_t first = self.length + 1, last = 0
        cdef bint may_end
        cdef Field id = field_at(&line, self.id)
        cdef Kind kind = WORD if self.id < 0 else self.read_id(id, &first, &last)
        if first != self.length + (kind != EMPTY_NODE):
            # A first word with a head further on is a line written twice, and no sentence.
            may_end = self.length > (self.largest_head > 0)
            if first == 1 and kind != EMPTY_NODE and may_end and self.lenient:
                return self.add_missing_break(raw.text)
            with gil:
                self.fail(
                    f"expected word {self.length + 1}, found ID {quoted(id)}"
                    + "; is a blank line missing before it?" * (first == 1 and kind == WORD)
                )
        if not (2 if kind == MULTIWORD_TOKEN else self.min_columns) <= n_fields <= self.max_columns:
            with gil:
                expected = self.min_columns if n_fields < self.min_columns else self.max_columns
                self.fail(f"expected {expected} columns, found {n_fields}")
        if kind == WORD:
            self.add_word(&line)
        elif kind == MULTIWORD_TOKEN:
            self.normalise(text, True, &line)
            self.add_token(&line, first, last)
        return self.rewrite(raw.text, line.text)

    cdef Kind read_id(self, Field id, int64_t* first, int64_t* last) except SENTENCE_BREAK nogil:
        cdef Field number = up_to(up_to(id, c'-'), c'.')
        cdef Kind kind = WORD
        first[0] = natural(number)
        if number.size < id.size:
            kind = MULTIWORD_TOKEN if id.start[number.size] == c'-' else EMPTY_NODE
            last[0] = natural(after(id, number.size + 1))
        if first[0] < 0 or last[0] < (kind == EMPTY_NODE):
            with gil:
                if natural(up_to(id, c' ')) >= 0:
                    self.fail(f"expected a tab after the ID, found {quoted(id)}")
                raise bad_id(self.lines.number, quoted(id))
        return kind

    cdef int add_token(self, const Line* line, int64_t first, int64_t last) except -1 nogil:
        if self.token_end > self.length or last < first:
            with gil:
                if self.token_end > self.length:
                    self.fail(f"this multiword token overlaps the one on line {self.token_line}")
                self.fail(f"the range {first}-{last} runs backwards")
        self.token_end, self.token_line = last, self.lines.number
        # Its words are told from those of the token before by its width.
        if put_token(&self.characters, either(line, self.form, self.spare_form)) == 0:
            put_byte(&self.characters, c'_')
        return 0

    cdef int make_room_for_words(self) except -1 nogil:
        # CoNLL-U takes about 50 bytes per word.
        self.word_capacity = max(2 * self.word_capacity, self.lines.text.size // 32 + 16)
        make_room(&self.heads, 4 * self.word_capacity)
        make_room(&self.labels, 4 * self.word_capacity)
        make_room(&self.tags, 4 * self.word_capacity * self.reads_tags)
        make_room(&self.edges, 8 * (self.word_capacity + 1))
        make_room(&self.word_lines, 8 * self.word_capacity)
        return make_room(&self.multiword, self.word_capacity)

    cdef inline int add_word(self, const Line* line) except -1 nogil:
        """Sixteen more bytes can be read after the line."""
        cdef Py_ssize_t word = self.n_words
        cdef int64_t head = natural(field_at(line, self.head))
        if word == self.word_capacity:
            self.make_room_for_words()
        if <uint64_t>head > INT32_MAX:
            head = self.unusual_head(field_at(line, self.head))
        self.largest_head = max(self.largest_head, head)
        self.n_words = word + 1
        self.length += 1
        if self.length > self.token_end:
            put_token(&self.characters, either(line, self.form, self.spare_form))
        self.multiword.data[word] = self.length <= self.token_end
        return self.store(word, self.lines.number, head, field_at(line, self.label), self.tag(line))

    cdef inline Field tag(self, const Line* line) noexcept nogil:
        return either(line, self.pos, self.spare_pos) if self.reads_tags else BLANK

    cdef inline int store(
        self, Py_ssize_t word, int64_t line_number, int64_t head, Field label, Field tag
    ) except -1 nogil:
        (<int32_t*>self.heads.data)[word] = <int32_t>head
        (<int64_t*>self.edges.data)[word + 1] = self.characters.size
        (<int64_t*>self.word_lines.data)[word] = line_number
        (<int32_t*>self.labels.data)[word] = padded_code_of(&self.label_names, label)
        if self.reads_tags:
            (<int32_t*>self.tags.data)[word] = padded_code_of(&self.tag_names, tag)
        return 0

    cdef int64_t unusual_head(self, Field field) except -2 nogil:
        cdef int64_t head = integer(field)
        if 0 <= head <= INT32_MAX:
            return head
        if not self.drops_heads:
            with gil:
                raise bad_head(self.lines.number, self.length + 1, quoted(field))
        return -1

    cdef int end_sentence(self) except -1 nogil:
        cdef Py_ssize_t word
        if not self.first_line:
            return 0
        if self.token_end > self.length or self.length == 0 or (
            self.largest_head > self.length and not self.drops_heads
        ):
            self.refuse_sentence()
        if self.largest_head > self.length:
            for word in range(self.n_words - self.length, self.n_words):
                if (<int32_t*>self.heads.data)[word] > self.length:
                    (<int32_t*>self.heads.data)[word] = -1
        put_int64(&self.offsets, self.n_words)
        self.ended = self.progress(self.lines.at, self.lines.number)
        put_int64(&self.clean_bounds, self.ended.clean_size)
        self.length = self.token_end = self.first_line = self.largest_head = 0
        self.follows_loss = False
        return 0

    cdef int refuse_sentence(self) except -1 with gil:
        cdef const int32_t* heads = <int32_t*>self.heads.data + self.n_words - self.length
        cdef Py_ssize_t word = 0
        cdef Field following = up_to(up_to(after(self.lines.text, self.lines.at), c'\t'), c' ')
        self.is_at_break = True
        if self.token_end > self.length:
            raise LineError(
                self.token_line,
                f"the multiword token ends at word {self.token_end}, "
                f"but the sentence has {self.length}",
            )
        if self.length == 0:
            raise LineError(self.first_line, "the sentence has no words")
        if self.id == 0 and natural(following) == self.length + 1:
            self.fail("a blank line in the middle of a sentence")
        while heads[word] <= self.length:
            word += 1
        raise bad_head(
            (<int64_t*>self.word_lines.data)[self.n_words - self.length + word],
            word + 1, str(heads[word]), self.length,
        )

    cdef int add_missing_break(self, Field line) except -1 with gil:
        """End the sentence before this line and its comments, and go back to read them again."""
        cdef Progress end = self.before_comments
        if end.n_words != self.n_words:
            end = self.before(line)
        seek(&self.lines, end.at, end.n_lines)
        self.cut_clean_copy(end.clean_size, end.at)
        put_byte(&self.clean, c'\n')
        self.end_sentence()
        self.faults.append((end.n_lines + 1, None))
        self.ended.n_faults += 1
        return 0

    cdef int fail(self, str cause) except -1:
        raise LineError(self.lines.number, cause)

    cdef void forget_after(self, const Progress* point) noexcept:
        self.n_words, self.characters.size = point.n_words, point.n_characters
        self.offsets.size = self.clean_bounds.size = 8 * (point.n_sentences + 1)
        self.length = self.token_end = self.first_line = self.largest_head = 0
        self.before_comments.n_words = 0

    cdef int lose_sentence(self, error) except -1:
        """Forget the sentence at hand, and pass over the rest of it."""
        cdef Line line
        cdef Field text
        # A line break in a field can leave a blank line, and the rest of a sentence after it.
        cdef bint is_new = not self.follows_loss or self.length > 0 or self.id != 0
        is_new |= not error.cause.startswith(("expected an ID", "expected word"))
        self.done = self.ended
        self.forget_after(&self.ended)
        while not self.is_at_break and next_line(&self.lines, &line):
            text = trimmed(line.text)
            is_new |= natural(up_to(up_to(text, c'\t'), c' ')) == 1
            self.is_at_break = text.size == 0 or starts_with(text, Field(<const byte*>b"</", 2))
        self.is_at_break, self.follows_loss = False, True
        self.cut_clean_copy(self.ended.clean_size, self.lines.at)
        self.ended = self.progress(self.lines.at, self.lines.number)
        if is_new:
            self.faults.append((error.line, error.cause))
            self.ended.n_faults += 1
        return 0

    cdef inline bint is_next_word(self, const Line* line) noexcept nogil:
        """Whether a line has all its columns, and sixteen more bytes after it."""
        if not max(self.min_columns, self.padded_columns) <= line.n_fields <= self.max_columns:
            return False
        if self.lines.at > self.lines.text.size - 16:
            return False
        if self.is_quoted and up_to(line.text, c'"').size < line.text.size:
            return False
        if self.id == 0:
            return natural(field_at(line, 0)) == self.length + 1
        return self.id < 0 and line.text.size > 0 and line.text.start[0] != 0xEF

    cdef int fill_empty_fields(self, uint32_t feed) except -1 nogil:
        """Put ``_`` in the next line's empty fields, if nothing else is irregular up to its feed.

        Some parsers leave a field empty on every other line.
        """
        cdef const uint32_t* position = self.lines.irregular
        cdef const byte* origin = self.lines.origin
        cdef Py_ssize_t at
        if self.min_columns != self.max_columns:  # where empty fields may be padding
            return False
        while position[0] <= feed:
            if origin[position[0] - 1] != c'\t' or origin[position[0]] not in b"\t\n":
                return False
            position += 1
        while self.lines.irregular < position:
            at = origin - self.lines.text.start + self.lines.irregular[0]
            self.cut_clean_copy(self.clean.size + at - self.copied, at)
            put_byte(&self.clean, c'_')
            self.lines.irregular += 1
        return True

    cdef int add_plain_words(self) except -1 nogil:
        """Go on through the index while each line is simply the next word.

        This is ``scan`` for most lines, with its state in registers and most checks made once.
        """
        cdef Lines* lines = &self.lines
        cdef const uint32_t* end = lines.next_end
        cdef Py_ssize_t word = self.n_words, to_id = self.length + 1 - word
        cdef Py_ssize_t last = min(word + (lines.last_end - end), self.word_capacity)
        cdef Py_ssize_t start = lines.origin - lines.text.start
        cdef int64_t head, largest = self.largest_head, to_line = lines.number + 1 - word
        cdef uint32_t feed
        cdef Field form, label, tag
        cdef Line line
        line.origin, line.stops, line.n_fields = lines.origin, lines.next_stop, self.plain_columns
        while word < last and end[0] - (end - 1)[0] == line.n_fields:
            form, head = field_in(&line, self.form), natural(field_in(&line, self.head))
            label, tag = field_in(&line, self.label), self.tag(&line)
            feed = line.stops[line.n_fields - 1]
            if natural(field_in(&line, 0)) != word + to_id or <uint64_t>head > INT32_MAX:
                break
            if is_blank(form) or start + feed >= lines.text.size - 16:
                break
            if lines.irregular[0] <= feed and not (
                form.size and label.size and tag.size and self.fill_empty_fields(feed)
            ):
                break
            put_token(&self.characters, form)
            self.multiword.data[word] = False
            self.store(word, word + to_line, head, label, tag)
            largest, word, end = max(largest, head), word + 1, end + 1
            line.stops += line.n_fields
        if word > self.n_words:
            self.begin_sentence(self.n_words + to_line)
            lines.next_stop, lines.next_end, lines.number = line.stops, end, word + to_line - 1
            lines.at = start + (line.stops - 1)[0] + 1
            self.n_words, self.length, self.largest_head = word, word + to_id - 1, largest
        return 0

    cdef inline bint may_go_on_plainly(self) noexcept nogil:
        return (
            self.lines.next_end != self.lines.last_end and self.lines.is_utf8
            and self.plain_columns > 0 and self.length >= self.token_end
        )

    cdef int scan(self, bint final) except -1 nogil:
        cdef Line line
        cdef Field raw
        while next_line(&self.lines, &line):
            require_text(&line, self.lines.number)
            raw = line.text
            if self.is_next_word(&line) and (line.n_regular > raw.size or trim_ending(&line)):
                self.begin_sentence(self.lines.number)
                self.add_word(&line)
                if line.text.size != raw.size:
                    self.rewrite(raw, line.text)
                    continue
            elif line.text.size == 0 and self.first_line:
                self.end_sentence()
            else:
                self.add_other_line(&line)
            if self.may_go_on_plainly():
                self.add_plain_words()
        if final and self.first_line:
            self.cut_clean_copy(self.clean.size + self.lines.at - self.copied, self.lines.at)
            put_byte(&self.clean, c'\n')
            self.end_sentence()
        return 0


def scan_columns(
    data, layout, *, int64_t lines_before=0, bint final=True, bint drops_heads=True,
    bint lenient=False, bint is_quoted=False, tuple label_names=(), tuple pos_names=(),
):
    """Scan the lines that end in a line feed. Unless ``final``, the last sentence is left.

    With ``lenient``, ``faults`` has the line and cause of each sentence that was left out, and the
    line and None for each blank line that was put in. Known ``label_names`` and ``pos_names``
    get the first codes. If ``pos_names`` is None, no tags are read. With ``is_quoted``, a field
    may be in quotation marks, as a spreadsheet saves it.
    """
    cdef Scanner self = Scanner()
    self.id, self.head, self.label = layout.id, layout.head, layout.label
    self.form, self.spare_form = layout.form
    self.pos, self.spare_pos = layout.pos
    self.min_columns, self.max_columns = layout.min_columns, layout.max_columns
    self.padded_columns = layout.padded_columns
    if self.id == 0 and 0 <= min(self.form, self.label) and not is_quoted:
        self.plain_columns = self.max_columns
    self.lenient, self.drops_heads, self.faults = lenient, drops_heads, []
    self.is_quoted = is_quoted
    self.lines.text = bytes_of(data)
    seek(&self.lines, 0, lines_before)
    self.reads_tags = pos_names is not None
    prepare(&self.label_names, label_names)
    prepare(&self.tag_names, pos_names or ())
    self.make_room_for_words()
    (<int64_t*>self.edges.data)[0] = 0
    put_int64(&self.offsets, 0)
    put_int64(&self.clean_bounds, 0)
    self.ended = self.done = self.progress(0, lines_before)
    while True:
        try:
            with nogil:
                self.scan(final)
            break
        except LineError as error:
            if not lenient or isinstance(error, LimitError):
                raise
            self.lose_sentence(error)
            PyErr_CheckSignals()
    cdef Progress done = self.done
    if final:
        done = self.progress(self.lines.at, self.lines.number)
        if self.follows_loss or not done.n_sentences:
            done.clean_size = self.ended.clean_size
        (<int64_t*>self.clean_bounds.data)[done.n_sentences] = done.clean_size
    self.forget_after(&done)
    if self.copied:
        self.cut_clean_copy(done.clean_size, 0)
        data = hand_over(&self.clean, done.clean_size, cnp.NPY_UINT8)
    return {
        "n_bytes": done.at,
        "n_lines": done.n_lines,
        "faults": self.faults[:done.n_faults],
        "data": memoryview(data)[:done.clean_size],
        "heads": hand_over(&self.heads, done.n_words, cnp.NPY_INT32),
        "labels": hand_over(&self.labels, done.n_words, cnp.NPY_INT32),
        "label_names": names_in(&self.label_names),
        "pos": hand_over(&self.tags, done.n_words * self.reads_tags, cnp.NPY_INT32),
        "pos_names": names_in(&self.tag_names),
        "lines": hand_over(&self.word_lines, done.n_words, cnp.NPY_INT64),
        "edges": hand_over(&self.edges, done.n_words + 1, cnp.NPY_INT64),
        "multiword": hand_over(&self.multiword, done.n_words, cnp.NPY_UINT8),
        "offsets": hand_over(&self.offsets, done.n_sentences + 1, cnp.NPY_INT64),
        "data_bounds": hand_over(&self.clean_bounds, done.n_sentences + 1, cnp.NPY_INT64),
        "characters": copy_of(&self.characters),
    }
