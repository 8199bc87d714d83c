# Reads further columns from a clean copy, for the jobs that ask for them.

cdef struct Request:
    int column, spare
    bint of_token  # a word in a multiword token takes the token's field
    int32_t token_code
    int32_t* codes
    Vocabulary* names

# Some lines or cells: where each starts and stops, and the number of its word or sentence.
cdef struct Listing:
    Growing spans, numbers

cdef enum:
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
    cdef bint lists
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
            PyMem_RawFree(self.listings[i].numbers.data)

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
        for chunk in chunks:
            self.lines.text = bytes_of(chunk)
            seek(&self.lines, 0, 0)
            with nogil:
                self.read_chunk()
            PyErr_CheckSignals()
        return codes

    def read_and_list(self, bytes data not None, layout, list columns, multiword, watched):
        """As `read`, and the spans and numbers of comments, words, ranges and empty nodes.

        Those of the cells that have a value in each of two `watched` columns follow. A number
        counts the words before. The words themselves have none.
        """
        cdef Listing* listing
        self.watched, self.lists = watched, True
        make_room(&self.listings[<int>WORD].spans, 16 * len(multiword))
        codes, listed = self.read((data,), layout, columns, multiword), []
        self.lists = False
        for i in range(<int>COMMENT, N_LISTINGS):
            listing = &self.listings[i]
            spans = hand_over(&listing.spans, listing.spans.size // 8, cnp.NPY_INT64)
            numbers = hand_over(&listing.numbers, listing.numbers.size // 8, cnp.NPY_INT64)
            listed.append((spans.reshape(-1, 2), numbers))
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
        cdef int64_t start = field.start - self.lines.text.start
        put_int64(&self.listings[kind].spans, start)
        put_int64(&self.listings[kind].spans, start + field.size)
        return 0 if kind == WORD else put_int64(&self.listings[kind].numbers, self.word)

    cdef int read_chunk(self) except -1 nogil:
        cdef const byte* readable = self.lines.text.start + self.lines.text.size
        cdef Line line
        cdef Kind kind
        cdef Field field
        cdef Request* request
        cdef Py_ssize_t i
        cdef bint is_padded
        while next_line(&self.lines, &line):
            kind = kind_of(&line, self.id_column, self.min_columns)
            if kind == SENTENCE_BREAK or kind == WORD and self.word == self.n_words:
                continue
            if self.lists:
                self.note(kind, line.text)
                for i in range(N_WATCHED if kind == WORD else 0):
                    field = field_at(&line, self.watched[i])
                    if not is_blank(field):
                        self.note(CELLS + i, field)
            if kind != WORD and kind != MULTIWORD_TOKEN:
                continue
            is_padded = self.lines.at <= self.lines.text.size - 16
            for i in range(self.n_requests):
                request = &self.requests[i]
                field = either(&line, request.column, request.spare)
                if kind == MULTIWORD_TOKEN:
                    if request.of_token:
                        request.token_code = code_of(request.names, field, readable)
                elif request.of_token and self.multiword[self.word]:
                    request.codes[self.word] = request.token_code
                elif is_padded:
                    request.codes[self.word] = padded_code_of(request.names, field)
                else:
                    request.codes[self.word] = code_of(request.names, field, readable)
            self.word += kind == WORD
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
