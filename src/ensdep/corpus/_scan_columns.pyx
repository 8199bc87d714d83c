"""Scanner for the formats with one word a line: CoNLL-U, CoNLL-X, CoNLL 2008 and 2009.

One pass gives the arrays of a corpus and a clean copy of the input: LF endings, fields between
single tabs, ``_`` for an empty field, and one blank line after each sentence. The writer relies
on that form, and scanning a clean copy changes nothing.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memchr, memcmp

from ensdep.corpus._buffer cimport (
    Buffer, Field, byte, is_blank, prefix, put, put_byte, put_int32, put_int64, release, reserve
)
from ensdep.corpus._lines cimport Lines, natural, next_line, quoted, whole
from ensdep.corpus._tokens cimport put_token
from ensdep.corpus._vocabulary cimport Vocabulary

import numpy as np

from ..limits import MAX_WORDS
from .faults import LineError, bad_head, too_many

cdef enum:
    N_KEPT = 12  # no format has a column that we read after these
    N_TABS = 64  # a power of two; a line with more takes the slow path

cdef Field BLANK = Field(<const byte*>b"_", 1)


@cython.final
cdef class Scanner:
    cdef Lines lines
    # The layout.
    cdef int form, spare_form, pos, spare_pos, head, label
    cdef Py_ssize_t min_columns, max_columns, padded_columns, max_words
    cdef bint lenient
    # The line at hand.
    cdef Field fields[N_KEPT]
    # The sentence at hand.
    cdef int64_t n_words, token_end, token_line, open_line
    cdef int32_t token_width
    # One entry a word, then one a sentence.
    cdef Buffer heads, labels, tags, widths, multiword, word_lines
    cdef Buffer lengths, sizes
    cdef Buffer characters
    # The clean copy is the input's first `n_verbatim` bytes and then `clean`.
    cdef Py_ssize_t n_verbatim
    cdef Buffer clean
    cdef bint is_mended
    cdef Vocabulary label_names, tag_names

    def __cinit__(self, layout, bint lenient):
        self.form, self.spare_form = layout.form
        self.pos, self.spare_pos = layout.pos
        self.head, self.label = layout.head, layout.label
        self.min_columns, self.max_columns = layout.min_columns, layout.max_columns
        self.padded_columns = layout.padded_columns
        for column in (*layout.form, *layout.pos, layout.head, layout.label):
            if not 0 < column < min(N_KEPT, self.min_columns):
                raise ValueError("the layout reads a column that a line need not have")
        self.max_words = MAX_WORDS
        self.lenient = lenient
        self.label_names = Vocabulary()
        self.tag_names = Vocabulary()

    def __dealloc__(self):
        release(&self.heads)
        release(&self.labels)
        release(&self.tags)
        release(&self.widths)
        release(&self.multiword)
        release(&self.word_lines)
        release(&self.lengths)
        release(&self.sizes)
        release(&self.clean)
        release(&self.characters)

    cdef Py_ssize_t copy_if_clean(self, Field line) except -1:
        """As ``mend`` for a line that needs no mending; 0 for any other."""
        cdef Py_ssize_t[N_TABS] stops
        cdef Py_ssize_t i, start = 0, n_tabs = 0
        cdef bint is_clean = True
        # No branch on the bytes: fields are short and uneven, so it would mostly be guessed wrong.
        for i in range(line.size):
            stops[n_tabs & (N_TABS - 1)] = i
            n_tabs += line.start[i] == c'\t'
        if not max(self.min_columns, self.padded_columns) <= n_tabs + 1 <= N_TABS:
            return 0
        stops[n_tabs] = line.size
        if line.start[line.size - 1] == c'\t':
            return 0
        for i in range(n_tabs + 1):
            # An empty field begins with the tab that ends it.
            is_clean &= (line.start[start] > c' ') & (line.start[stops[i] - 1] > c' ')
            if i < N_KEPT:
                self.fields[i] = Field(line.start + start, stops[i] - start)
            start = stops[i] + 1
        if not is_clean:
            return 0
        put(&self.clean, line.start, line.size)
        put_byte(&self.clean, c'\n')
        return n_tabs + 1

    cdef Py_ssize_t mend(self, Field line, bint is_range) except -1:
        """Split a line into ``fields``, append its clean form, and return the number of fields."""
        cdef const byte* at = line.start
        cdef const byte* end = at + line.size
        cdef byte separator = c'\t' if memchr(at, c'\t', line.size) else c' '
        cdef Py_ssize_t i, n_fields = 0, n_filled = 0
        cdef const byte* stop
        cdef Field field
        cdef byte* out
        reserve(&self.clean, 2 * (line.size + self.padded_columns + self.min_columns) + 4)
        out = self.clean.data + self.clean.size
        while True:
            stop = at
            while stop < end and stop[0] != separator:
                stop += 1
            field = Field(at, stop - at)
            while field.size and field.start[field.size - 1] in b" \r":
                field.size -= 1
            while field.size and field.start[0] == c' ':
                field = Field(field.start + 1, field.size - 1)
            if field.size:
                n_filled = n_fields + 1
            elif n_fields == self.form and stop > at and at[0] == c' ':
                field = Field(at, 1)  # a token that is a space
            if field.size or (separator == c'\t' and n_fields < self.max_columns):
                if not field.size or (is_range and n_fields in (self.head, self.label)):
                    field = BLANK
                if n_fields < N_KEPT:
                    self.fields[n_fields] = field
                for i in range(field.size):
                    out[i] = field.start[i]
                out[field.size] = c'\t'
                out += field.size + 1
                n_fields += 1
            if stop == end:
                break
            at = stop + 1
        # Tabs after the last column that a line needs are padding, not empty columns.
        while n_fields > max(n_filled, self.min_columns):
            out -= 2
            n_fields -= 1
        for _ in range(n_fields, max(self.padded_columns, self.min_columns if is_range else 0)):
            out[0], out[1] = c'_', c'\t'
            out += 2
        (out - 1)[0] = c'\n'
        self.clean.size = out - self.clean.data
        return n_fields

    cdef inline Field either(self, int column, int spare) noexcept:
        return self.fields[spare] if is_blank(self.fields[column]) else self.fields[column]

    cdef int add_line(self, Field line) except -1:
        """Take a word, a multiword token or an empty node."""
        cdef Py_ssize_t cut = 0, stop, n_fields
        cdef int64_t first, second = 0
        cdef byte kind = 0
        while cut < line.size and line.start[cut] not in b"\t -.":
            cut += 1
        first = natural(line.start, cut)
        stop = cut
        while stop < line.size and line.start[stop] not in b"\t ":
            stop += 1
        if stop > cut:
            kind = line.start[cut]
            second = natural(line.start + cut + 1, stop - cut - 1)
        if first < 0 or second < 0 or (kind == c'.' and second == 0):
            self.fail(
                f"expected an ID such as 3, 3-4 or 3.1, found {quoted(Field(line.start, stop))}"
            )
        if first != self.n_words + (kind != c'.'):
            self.fail(
                f"expected word {self.n_words + 1}, found ID {quoted(Field(line.start, stop))}"
                + ("; is a blank line missing before it?" if first == 1 and not kind else "")
            )
        n_fields = self.copy_if_clean(line) if kind == 0 else 0
        if n_fields == 0:
            n_fields = self.mend(line, kind == c'-')
        if self.fields[0].size != stop:
            self.fail(f"expected a tab after the ID, found {quoted(self.fields[0])}")
        if not (2 if kind == c'-' else self.min_columns) <= n_fields <= self.max_columns:
            self.fail(
                f"expected {self.min_columns if n_fields < self.min_columns else self.max_columns}"
                f" columns, found {n_fields}"
            )
        if kind == 0:
            return self.add_word()
        if kind == c'-':
            if self.token_end > self.n_words:
                self.fail(f"this multiword token overlaps the one on line {self.token_line}")
            if second < first:
                self.fail(f"the range {first}-{second} runs backwards")
            self.token_end, self.token_line = second, self.lines.number
            self.token_width = put_token(&self.characters, self.fields[1])
        return 0

    cdef int add_word(self) except -1:
        cdef int64_t head = whole(self.fields[self.head])
        self.n_words += 1
        if self.n_words > self.max_words:
            raise too_many(self.lines.number, self.max_words, "words in a sentence")
        if not 0 <= head <= self.max_words:
            if not self.lenient:
                raise bad_head(self.lines.number, self.n_words, quoted(self.fields[self.head]))
            head = -1
        put_int32(&self.heads, <int32_t>head)
        put_int32(&self.labels, self.label_names.code(self.fields[self.label]))
        put_int32(&self.tags, self.tag_names.code(self.either(self.pos, self.spare_pos)))
        put_int64(&self.word_lines, self.lines.number)
        put_byte(&self.multiword, self.n_words <= self.token_end)
        if self.n_words > self.token_end:
            self.token_width = put_token(&self.characters, self.either(self.form, self.spare_form))
        put_int32(&self.widths, self.token_width)
        self.token_width = 0
        return 0

    cdef int end_sentence(self) except -1:
        cdef Py_ssize_t i, first = self.heads.size // 4 - self.n_words
        cdef int32_t* heads = <int32_t*>self.heads.data
        if self.token_end > self.n_words:
            raise LineError(
                self.token_line,
                f"the multiword token ends at word {self.token_end}, "
                f"but the sentence has {self.n_words}",
            )
        if self.n_words == 0:
            raise LineError(self.open_line, "the sentence has no words")
        for i in range(first, first + self.n_words):
            if heads[i] > self.n_words:
                if not self.lenient:
                    self.refuse_broken_sentence()
                    line = (<int64_t*>self.word_lines.data)[i]
                    raise bad_head(line, i - first + 1, str(heads[i]), self.n_words)
                heads[i] = -1
        put_byte(&self.clean, c'\n')
        put_int64(&self.lengths, self.n_words)
        self.n_words = self.token_end = self.open_line = 0
        return 0

    cdef void settle(self, const byte* data) noexcept:
        """Drop the copy while it equals the input. A clean file then needs no second buffer."""
        if self.clean.size == self.lines.at - data - self.n_verbatim and not self.is_mended:
            if memcmp(self.clean.data, data + self.n_verbatim, self.clean.size) == 0:
                self.n_verbatim += self.clean.size
                self.clean.size = 0
                return
        self.is_mended = True

    cdef int refuse_broken_sentence(self) except -1:
        """Blame the blank line, not a head, if the sentence goes on after it."""
        cdef Lines ahead = self.lines
        cdef Field line
        if next_line(&ahead, &line) and line.start[:line.size].startswith(
            (b"%d\t" % (self.n_words + 1), b"%d " % (self.n_words + 1))
        ):
            self.fail("a blank line in the middle of a sentence")
        return 0

    cdef int fail(self, str cause) except -1:
        raise LineError(self.lines.number, cause)

    cdef dict run(self, bytes data, int64_t lines_before, bint final, Py_ssize_t max_line):
        cdef const byte* start = data
        cdef Field line
        # A sentence is given out once the next has begun: comments that end the file join the
        # last sentence. `ended` is the state after the last sentence, `done` after the last one
        # given out: bytes read, lines read, words, characters and clean bytes.
        cdef (Py_ssize_t, int64_t, Py_ssize_t, Py_ssize_t, Py_ssize_t) ended, done
        ended = done = (0, lines_before, 0, 0, 0)
        self.lines = Lines(start, start + len(data), lines_before, 0)
        while next_line(&self.lines, &line):
            if self.lines.raw_size > max_line:
                raise too_many(self.lines.number, max_line, "bytes in a line")
            if line.size == 0:
                if self.open_line:
                    self.end_sentence()
                    self.settle(start)
                    ended = (
                        self.lines.at - start, self.lines.number, self.multiword.size,
                        self.characters.size, self.n_verbatim + self.clean.size,
                    )
            elif line.start[0] == c'#':
                while line.start[line.size - 1] in b" \t\r":
                    line.size -= 1
                put(&self.clean, line.start, line.size)
                put_byte(&self.clean, c'\n')
            else:
                if not self.open_line:
                    self.open_line = self.lines.number
                    if self.sizes.size < self.lengths.size:
                        put_int64(&self.sizes, ended[4] - done[4])
                        done = ended
                self.add_line(line)
        if final:
            if self.open_line:
                self.end_sentence()
            if self.sizes.size < self.lengths.size:
                put_int64(&self.sizes, self.n_verbatim + self.clean.size - done[4])
                done = (
                    len(data), self.lines.number, self.multiword.size,
                    self.characters.size, self.n_verbatim + self.clean.size,
                )
        return {
            "n_bytes": done[0],
            "n_lines": done[1],
            "heads": array(&self.heads, done[2], np.int32),
            "labels": array(&self.labels, done[2], np.int32),
            "label_names": self.label_names.names(),
            "pos": array(&self.tags, done[2], np.int32),
            "pos_names": self.tag_names.names(),
            "lines": array(&self.word_lines, done[2], np.int64),
            "widths": array(&self.widths, done[2], np.int32),
            "multiword": array(&self.multiword, done[2], np.uint8),
            "lengths": array(&self.lengths, self.sizes.size // 8, np.int64),
            "sizes": array(&self.sizes, self.sizes.size // 8, np.int64),
            "characters": prefix(&self.characters, done[3]),
            "data": (
                data[:min(done[4], self.n_verbatim)]
                + prefix(&self.clean, max(done[4] - self.n_verbatim, 0))
            ),
        }


cdef array(const Buffer* buffer, Py_ssize_t count, dtype):
    return np.frombuffer(prefix(buffer, count * np.dtype(dtype).itemsize), dtype)


def scan_columns(
    bytes data not None,
    layout,
    *,
    int64_t lines_before=0,
    bint final=True,
    bint lenient=True,
    Py_ssize_t max_line=1 << 30,
):
    """Scan whole lines. Unless ``final``, the last sentence is left for the next call."""
    return Scanner(layout, lenient).run(data, lines_before, final, max_line)
