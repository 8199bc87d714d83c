# Reads further columns from a clean copy, for the jobs that ask for them.

cdef struct Request:
    int column, spare
    bint of_token  # a word in a multiword token takes the token's field
    int32_t token_code
    int32_t* codes
    Vocabulary* names

# Some lines or cells. All but the words are few and scattered, so they are copied to `data`.
cdef struct Listing:
    Growing data, spans
    Growing places  # where each is in the text, and the words before it

cdef enum:
    BATCH = 128
    N_WATCHED = 2
    CELLS = 5  # the first listing after those for each `Kind` of line
    N_LISTINGS = 7


@cython.final
@cython.no_gc_clear
@cython.auto_pickle(False)
cdef class FieldReader:
    """Reads columns of any number of texts into `n_columns` vocabularies."""

    cdef Owner memory
    cdef Vocabulary* names
    cdef Request* requests
    cdef Py_ssize_t n_columns, n_requests, word, n_words
    cdef Lines lines
    cdef int id_column, min_columns
    cdef const uint8_t* multiword
    cdef bint lists, reads_tokens
    cdef int[N_WATCHED] watched
    cdef Listing[N_LISTINGS] listings

    def __cinit__(self, uint32_t n_columns):
        cdef Py_ssize_t i, size = n_columns * (sizeof(Vocabulary) + sizeof(Request))
        self.memory = Owner()
        make_room(&self.memory.memory, size)
        self.names = <Vocabulary*>memset(self.memory.memory.data, 0, size)
        self.requests, self.n_columns = <Request*>(self.names + n_columns), n_columns
        for i in range(n_columns):
            prepare(&self.names[i], ())

    def __dealloc__(self):
        cdef Py_ssize_t i
        PyMem_RawFree(self.lines.index.data)
        for i in range(self.n_columns):
            free_vocabulary(&self.names[i])
        for i in range(N_LISTINGS):
            PyMem_RawFree(self.listings[i].spans.data)
            PyMem_RawFree(self.listings[i].places.data)
            PyMem_RawFree(self.listings[i].data.data)

    def read(self, tuple chunks, layout, list columns, multiword):
        """The codes of each ``(column, spare, of_token)``, and None for None."""
        cdef Request* request
        self.word, self.n_words, self.n_requests = 0, len(multiword), 0
        self.multiword = uint8s(multiword, self.n_words)
        self.id_column, self.min_columns = layout.id, layout.min_columns
        cdef list codes = [None] * self.n_columns
        for i in range(self.n_columns):
            if columns[i] is not None:
                codes[i] = np.full(self.n_words, -1, np.int32)
                request = &self.requests[self.n_requests]
                request.column, request.spare, request.of_token = columns[i]
                request.codes, request.names = int32s(codes[i], self.n_words), &self.names[i]
                self.n_requests += 1
                self.reads_tokens |= request.of_token
        for chunk in chunks:
            self.lines.text = bytes_of(chunk)
            seek(&self.lines, 0, 0)
            with nogil:
                self.read_chunk()
            PyErr_CheckSignals()
        return codes

    def read_and_list(self, bytes data not None, layout, list columns, multiword, watched):
        """As `read`, and the data, spans and places of comments, words, ranges and empty nodes.

        Those of the cells that have a value in each of two `watched` columns follow.
        """
        cdef Listing* listing
        cdef int i
        self.watched, self.lists = watched, True
        make_room(&self.listings[<int>WORD].spans, 16 * len(multiword))
        codes, listed = self.read((data,), layout, columns, multiword), []
        self.lists = False
        for i in range(<int>COMMENT, N_LISTINGS):
            listing = &self.listings[i]
            spans = hand_over(&listing.spans, listing.spans.size // 8, cnp.NPY_INT64)
            places = hand_over(&listing.places, listing.places.size // 8, cnp.NPY_INT64)
            own = data if i == WORD else copy_of(&listing.data)
            listed.append((own, spans.reshape(-1, 2), places.reshape(-1, 2).T.copy()))
            listing.data.size = 0
        return codes, listed

    def code(self, Py_ssize_t column, bytes lines not None):
        """The codes of further values, each of which ends in a line feed."""
        cdef Field rest = bytes_of(lines), value
        cdef Owner codes = Owner()
        cdef Vocabulary* names = self.vocabulary(column)
        while rest.size > 0:
            value = up_to(rest, c'\n')
            put_int32(&codes.memory, code_of(names, value, rest.start + rest.size))
            rest = after(rest, value.size + 1)
        return hand_over(&codes.memory, codes.memory.size // 4, cnp.NPY_INT32)

    def values(self, Py_ssize_t column):
        """What the codes stand for, each with a line feed after it."""
        return copy_of(&self.vocabulary(column).strings)

    cdef Vocabulary* vocabulary(self, Py_ssize_t column) except NULL:
        if not 0 <= column < self.n_columns:
            raise IndexError("no such column")
        return &self.names[column]

    cdef inline int note(self, int kind, Field field) except -1 nogil:
        cdef Listing* listing = &self.listings[kind]
        cdef int64_t start = field.start - self.lines.text.start
        if kind != WORD:
            put_int64(&listing.places, start)
            put_int64(&listing.places, self.word)
            start = listing.data.size
            put_field(&listing.data, field)
        put_int64(&listing.spans, start)
        return put_int64(&listing.spans, start + field.size)

    cdef int read_chunk(self) except -1 nogil:
        """Words wait in a batch, which ends with the index that their lines point into."""
        cdef const byte* readable = self.lines.text.start + self.lines.text.size
        cdef Line[BATCH] batch
        cdef Line* line = batch
        cdef Kind kind
        cdef Request* request
        cdef Py_ssize_t i, count = 0
        while next_line(&self.lines, line):
            kind = kind_of(line, self.id_column, self.min_columns)
            if kind == WORD and self.word < self.n_words:
                if self.lists:
                    self.note(WORD, line.text)
                    for i in range(N_WATCHED):
                        if not is_blank(field_at(line, self.watched[i])):
                            self.note(CELLS + i, field_at(line, self.watched[i]))
                self.word, count = self.word + 1, count + 1
            elif self.lists and kind != SENTENCE_BREAK and kind != WORD:
                self.note(kind, line.text)
            if count == BATCH or self.lines.next_end == self.lines.last_end or (
                kind == MULTIWORD_TOKEN and self.reads_tokens
            ):
                for i in range(self.n_requests):
                    request = &self.requests[i]
                    self.read_column(request, batch, count)
                    if kind == MULTIWORD_TOKEN and request.of_token:
                        request.token_code = code_of(
                            request.names, either(line, request.column, request.spare), readable
                        )
                count = 0
            line = &batch[count]
        return 0

    cdef int read_column(self, Request* request, Line* batch, Py_ssize_t count) except -1 nogil:
        """That of the last words. Their slots are fetched at once, as few are in the cache."""
        cdef const byte* readable = self.lines.text.start + self.lines.text.size
        cdef const uint8_t* multiword = self.multiword + self.word - count
        cdef int32_t* codes = request.codes + self.word - count
        cdef Vocabulary* names = request.names
        cdef Field[BATCH] fields
        cdef Py_ssize_t i
        for i in range(count):
            fields[i] = field_at(&batch[i], request.column)
        for i in range(count if request.spare >= 0 else 0):
            fields[i] = either(&batch[i], request.column, request.spare)
        if request.of_token or self.lines.at > self.lines.text.size - 16:
            for i in range(count):
                if request.of_token and multiword[i]:
                    codes[i] = request.token_code
                else:
                    codes[i] = code_of(names, fields[i], readable)
            return 0
        for i in range(count if names.count > 256 else 0):
            prefetch(<Entry*>names.table.data + (
                hash_of(padded_prefix(fields[i]), fields[i]) >> names.shift
            ))
        for i in range(count):
            codes[i] = padded_code_of(names, fields[i])
        return 0


def read_fields(tuple chunks, layout, list columns, multiword):
    """The codes and names of each ``(column, spare, of_token)``, in one pass."""
    cdef FieldReader reader = FieldReader(len(columns))
    codes = reader.read(chunks, layout, columns, multiword)
    return [(codes[i], names_in(&reader.names[i])) for i in range(len(columns))]


def read_comments(tuple chunks, layout, bytes key):
    """The codes and names of each sentence's ``# key = value``, with ``_`` where it has none."""
    cdef int id_column = layout.id, min_columns = layout.min_columns
    cdef Field wanted = bytes_of(key), value = BLANK, found
    cdef Owner codes = Owner()
    cdef Vocabulary names
    cdef Lines lines
    cdef Line line
    memset(&names, 0, sizeof(names))
    memset(&lines, 0, sizeof(lines))
    try:
        for chunk in chunks:
            lines.text = bytes_of(chunk)
            seek(&lines, 0, 0)
            while next_line(&lines, &line):
                if line.text.size == 0:
                    put_int32(&codes.memory, code_of(&names, value, line.text.start))
                    value = BLANK
                elif is_comment(&line, id_column, min_columns) and value.start == BLANK.start:
                    if has_key(line.text, wanted, &found) and found.size:
                        value = found
        return hand_over(&codes.memory, codes.memory.size // 4, cnp.NPY_INT32), names_in(&names)
    finally:
        PyMem_RawFree(lines.index.data)
        free_vocabulary(&names)
