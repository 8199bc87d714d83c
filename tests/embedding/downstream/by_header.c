/* What a parser written in C would do. It is also built as C++. */
#define PY_SSIZE_T_CLEAN
#include <ensdep.h>

static const ensdep_api *api;

/* decode(scores: float64 buffer, heads: int64 buffer, n_words, projective) -> status */
static PyObject *decode(PyObject *self, PyObject *arguments)
{
    Py_buffer scores, heads;
    int n_words, projective, status;
    if (!PyArg_ParseTuple(arguments, "y*w*ip", &scores, &heads, &n_words, &projective)) return NULL;
    Py_BEGIN_ALLOW_THREADS
    void *workspace = api->workspace_new(2); /* too small, so that it has to grow */
    status = (projective ? api->eisner_f64 : api->mst_f64)(
        workspace, (const double *)scores.buf, n_words + 1, n_words, 0, (int64_t *)heads.buf);
    api->workspace_free(workspace);
    Py_END_ALLOW_THREADS
    PyBuffer_Release(&scores);
    PyBuffer_Release(&heads);
    return PyUnicode_FromString(status == ENSDEP_OK             ? "ok"
                                : status == ENSDEP_NO_TREE      ? "no tree"
                                : status == ENSDEP_BAD_SCORE    ? "bad score"
                                : status == ENSDEP_BAD_ARGUMENT ? "bad argument"
                                                                : "no memory");
}

static PyMethodDef methods[] = {{"decode", decode, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "by_header", NULL, -1, methods};

#ifdef __cplusplus
PyMODINIT_FUNC PyInit_by_header_cpp(void)
#else
PyMODINIT_FUNC PyInit_by_header(void)
#endif
{
    api = ensdep_import();
    return api ? PyModule_Create(&module) : NULL;
}
