/* ensdep's decoders for C and C++ code that runs in a Python process.
 *
 * Compile with ensdep.get_include() on the include path; there is nothing to link. Call
 * ensdep_import() once with the GIL held. Nothing in the table that it returns needs the GIL.
 */
#ifndef ENSDEP_H
#define ENSDEP_H

#include <Python.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only append to the table, so a compiled caller keeps working. */
#define ENSDEP_API_VERSION 1
#define ENSDEP_CAPSULE_NAME "ensdep.cython_api._table"

enum ensdep_status {
    ENSDEP_OK = 0,
    ENSDEP_NO_TREE = 1,
    ENSDEP_BAD_SCORE = 2,    /* NaN or +inf on an arc */
    ENSDEP_BAD_ARGUMENT = 3, /* a NULL pointer, or n_words outside 0 to ensdep.limits.MAX_WORDS */
    ENSDEP_NO_MEMORY = 4
};

/* Reads scores[dependent * row_stride + head], with ROOT at index 0. Writes n_words + 1 heads,
 * with 0 at position 0, and returns an ensdep_status. */
typedef int (*ensdep_decode_f32)(void *workspace, const float *scores, ptrdiff_t row_stride,
                                 int n_words, int single_root, int64_t *heads);
typedef int (*ensdep_decode_f64)(void *workspace, const double *scores, ptrdiff_t row_stride,
                                 int n_words, int single_root, int64_t *heads);

typedef struct ensdep_api {
    int version;
    /* Scratch memory for one thread at a time, or NULL if memory is short. No call allocates for
     * sentences of up to max_words; longer ones make the workspace grow. */
    void *(*workspace_new)(int max_words);
    void (*workspace_free)(void *workspace);
    ensdep_decode_f32 eisner_f32;
    ensdep_decode_f64 eisner_f64;
    ensdep_decode_f32 mst_f32;
    ensdep_decode_f64 mst_f64;
} ensdep_api;

/* The table, or NULL with a Python exception set. */
static inline const ensdep_api *ensdep_import(void)
{
    PyObject *module = PyImport_ImportModule("ensdep.cython_api");
    const ensdep_api *api = NULL;
    if (module) api = (const ensdep_api *)PyCapsule_Import(ENSDEP_CAPSULE_NAME, 0);
    Py_XDECREF(module);
    if (api && api->version < ENSDEP_API_VERSION) {
        PyErr_SetString(PyExc_ImportError, "this module was built for a newer ensdep; upgrade it");
        return NULL;
    }
    return api;
}

#ifdef __cplusplus
}
#endif
#endif
