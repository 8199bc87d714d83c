# How a lemma is made from its form.

cdef struct Vocabulary:
    const int32_t* letters
    const int64_t* bounds  # of each word with the line feed after it
    const int64_t* codes  # of each candidate

cdef struct Lemmas:
    Vocabulary forms, lemmas


cdef Vocabulary vocabulary_of(spelling, codes) except *:
    cdef Py_ssize_t count = len(spelling.bounds) - 1
    return Vocabulary(
        int32s(spelling.letters, 0),
        indices(spelling.bounds, count + 1, 0, len(spelling.letters) + 1),
        indices(codes, len(codes), 0, count),
    )


cdef inline const int32_t* spelled(
    const Vocabulary* words, Py_ssize_t i, int64_t* length
) noexcept nogil:
    length[0] = words.bounds[words.codes[i] + 1] - words.bounds[words.codes[i]] - 1
    return words.letters + words.bounds[words.codes[i]]


cdef int describe_lemma(const void* data, Py_ssize_t i, Sheet sheet) noexcept nogil:
    cdef int64_t old, new, stem = 0
    cdef const int32_t* form = spelled(&(<const Lemmas*>data).forms, i, &old)
    cdef const int32_t* lemma = spelled(&(<const Lemmas*>data).lemmas, i, &new)
    while stem < min(old, new) and form[stem] == lemma[stem]:
        stem += 1
    put(&sheet, "the form itself", stem == old == new)
    put(&sheet, "letters kept", stem / <double>max(old, 1))
    put(&sheet, "letters lost", min(old - stem, 6) / 3.0)
    put(&sheet, "letters added", min(new - stem, 6) / 3.0)
    put(&sheet, "form length", min(old, 12) / 6.0)
    return sheet.count


def lemmatisation(forms, lemmas, form, lemma):
    """The features of pairs of codes into two `Spelling`s."""
    cdef Lemmas pairs = Lemmas(vocabulary_of(forms, form), vocabulary_of(lemmas, lemma))
    return described(describe_lemma, &pairs, np.arange(len(form), dtype=np.int64), len(lemma))
