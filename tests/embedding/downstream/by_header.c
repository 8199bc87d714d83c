/* What a parser written in C would do. It is also built as C++. */
#define PY_SSIZE_T_CLEAN
#include <ensdep.h>

static const ensdep_api *api;

static PyObject *name_of(int status)
{
    return PyUnicode_FromString(status == ENSDEP_OK             ? "ok"
                                : status == ENSDEP_NO_TREE      ? "no tree"
                                : status == ENSDEP_BAD_SCORE    ? "bad score"
                                : status == ENSDEP_BAD_HEAD     ? "bad head"
                                : status == ENSDEP_BAD_ARGUMENT ? "bad argument"
                                                                : "no memory");
}

/* decode(scores: float64 buffer, heads: int64 buffer, n_words, projective) -> status */
static PyObject *decode(PyObject *self, PyObject *arguments)
{
    Py_buffer scores, heads;
    int n_words, projective, status;
    if (!PyArg_ParseTuple(arguments, "y*w*ip", &scores, &heads, &n_words, &projective)) return NULL;
    Py_BEGIN_ALLOW_THREADS void *workspace =
        api->workspace_new(2); /* too small, so that it has to grow */
    status = (projective ? api->eisner_f64 : api->mst_f64)(
        workspace, (const double *)scores.buf, n_words + 1, n_words, 0, (int64_t *)heads.buf);
    api->workspace_free(workspace);
    Py_END_ALLOW_THREADS PyBuffer_Release(&scores);
    PyBuffer_Release(&heads);
    return name_of(status);
}

/* vote(votes, weights: empty for none, heads, n_parsers, n_words, decoder, ties, single_root)
 * -> status */
static PyObject *vote(PyObject *self, PyObject *arguments)
{
    Py_buffer votes, weights, heads;
    int n_parsers, n_words, decoder, ties, single_root;
    if (!PyArg_ParseTuple(arguments, "y*y*w*iiiip", &votes, &weights, &heads, &n_parsers, &n_words,
                          &decoder, &ties, &single_root))
        return NULL;
    void *workspace = api->workspace_new(2);
    const int status = api->vote(workspace, (const int64_t *)votes.buf, n_words, n_parsers, n_words,
                                 weights.len ? (const double *)weights.buf : NULL, decoder, ties,
                                 single_root, (int64_t *)heads.buf);
    api->workspace_free(workspace);
    PyBuffer_Release(&votes);
    PyBuffer_Release(&weights);
    PyBuffer_Release(&heads);
    return name_of(status);
}

/* dpst_and_marginals(scores, heads, marginals, row_stride, n_words, is_double, projective)
 * -> (status, status, log Z) */
static PyObject *dpst_and_marginals(PyObject *self, PyObject *arguments)
{
    Py_buffer scores, heads, marginals;
    int stride, n_words, is_double, projective, decoded, summed;
    double log_z = 0;
    if (!PyArg_ParseTuple(arguments, "y*w*w*iipp", &scores, &heads, &marginals, &stride, &n_words,
                          &is_double, &projective))
        return NULL;
    void *workspace = api->workspace_new(2);
    if (is_double) {
        const double *matrix = (const double *)scores.buf;
        decoded = api->dpst_f64(workspace, matrix, stride, n_words, (int64_t *)heads.buf);
        api->marginals_f64(workspace, matrix, stride, n_words, projective, 1, &log_z, NULL);
        summed = api->marginals_f64(workspace, matrix, stride, n_words, projective, 1, NULL,
                                    (double *)marginals.buf);
    } else {
        const float *matrix = (const float *)scores.buf;
        decoded = api->dpst_f32(workspace, matrix, stride, n_words, (int64_t *)heads.buf);
        summed = api->marginals_f32(workspace, matrix, stride, n_words, projective, 1, &log_z,
                                    (float *)marginals.buf);
    }
    api->workspace_free(workspace);
    PyBuffer_Release(&scores);
    PyBuffer_Release(&heads);
    PyBuffer_Release(&marginals);
    return Py_BuildValue("NNd", name_of(decoded), name_of(summed), log_z);
}

static PyMethodDef methods[] = {{"decode", decode, METH_VARARGS, NULL},
                                {"vote", vote, METH_VARARGS, NULL},
                                {"dpst_and_marginals", dpst_and_marginals, METH_VARARGS, NULL},
                                {NULL, NULL, 0, NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "by_header", NULL, -1, methods};

#ifdef __cplusplus
PyMODINIT_FUNC PyInit_by_header_cpp(void)
#else
PyMODINIT_FUNC PyInit_by_header(void)
#endif
{
    api = ensdep_import();
    PyObject *created = api ? PyModule_Create(&module) : NULL;
#ifdef Py_GIL_DISABLED
    if (created) PyUnstable_Module_SetGIL(created, Py_MOD_GIL_NOT_USED);
#endif
    return created;
}
