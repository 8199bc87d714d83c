# A function describes one candidate by `put`, and `described` makes named columns of that.

cdef enum:
    MAX_COLUMNS = 40

cdef struct Heading:
    const char* name
    bint is_category

cdef struct Sheet:
    float* row
    Py_ssize_t step
    Heading* headings
    int count

ctypedef int (*Describe)(const void* data, Py_ssize_t index, Sheet sheet) noexcept nogil


cdef inline void put(Sheet* sheet, const char* name, double value) noexcept nogil:
    if sheet.headings:
        sheet.headings[sheet.count] = Heading(name, False)
    else:
        sheet.row[sheet.count * sheet.step] = <float>value
    sheet.count += 1


cdef inline void put_category(Sheet* sheet, const char* name, int64_t value) noexcept nogil:
    if sheet.headings:
        sheet.headings[sheet.count] = Heading(name, True)
    else:
        (<int32_t*>sheet.row)[sheet.count * sheet.step] = <int32_t>value
    sheet.count += 1


cdef dict described(Describe describe, const void* data, rows, Py_ssize_t size):
    """The `rows` are some of `size` candidates, of which there must be one."""
    cdef Heading headings[MAX_COLUMNS]
    cdef Py_ssize_t i, n_rows = len(rows)
    cdef const int64_t* row = indices(rows, n_rows, 0, size)
    if not n_rows:
        raise ValueError("there is no candidate to describe")
    cdef int k, count = describe(data, row[0], Sheet(NULL, 0, &headings[0], 0))
    # An odd number of cache lines between the columns keeps them from evicting one another.
    cdef Py_ssize_t step = (n_rows | 31) + 17
    result = np.empty((count, step), np.float32)
    cdef float* out = floats(result, 0)
    with nogil:
        for i in range(n_rows):
            describe(data, row[i], Sheet(out + i, step, NULL, 0))
    columns = {}
    for k in range(count):
        column = result[k, :n_rows]
        columns[headings[k].name.decode()] = (
            column.view(np.int32) if headings[k].is_category else column
        )
    return columns
