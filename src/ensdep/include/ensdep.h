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
#define ENSDEP_API_VERSION 2
#define ENSDEP_CAPSULE_NAME "ensdep.cython_api._table"

#ifndef ENSDEP_STATUS_DEFINED /* as in libensdep.h */
#define ENSDEP_STATUS_DEFINED
enum ensdep_status {
    ENSDEP_OK = 0,
    ENSDEP_NO_TREE = 1,
    ENSDEP_BAD_SCORE = 2,    /* NaN or +inf on an arc, or weights that cannot be used */
    ENSDEP_BAD_ARGUMENT = 3, /* a NULL pointer, an unknown option, or a size past ensdep.limits */
    ENSDEP_NO_MEMORY = 4,
    ENSDEP_BAD_HEAD = 5 /* a vote outside -1 to n_words */
};
#endif

enum ensdep_decoder {
    ENSDEP_AUTO = 0,
    ENSDEP_EISNER = 1,
    ENSDEP_MST = 2,
    ENSDEP_DPST = 3,
    ENSDEP_ATTARDI = 4,
    ENSDEP_WORD = 5
};

enum ensdep_ties { ENSDEP_LEFTMOST = 0, ENSDEP_PARSER = 1 };

/* Reads scores[dependent * row_stride + head], with ROOT at index 0. Writes n_words + 1 heads,
 * with 0 at position 0, and returns an ensdep_status. */
typedef int (*ensdep_decode_f32)(void *workspace, const float *scores, ptrdiff_t row_stride,
                                 int n_words, int single_root, int64_t *heads);
typedef int (*ensdep_decode_f64)(void *workspace, const double *scores, ptrdiff_t row_stride,
                                 int n_words, int single_root, int64_t *heads);

/* Reads span_scores[begin * row_stride + end], and writes heads likewise. */
typedef int (*ensdep_dpst_f32)(void *workspace, const float *span_scores, ptrdiff_t row_stride,
                               int n_words, int64_t *heads);
typedef int (*ensdep_dpst_f64)(void *workspace, const double *span_scores, ptrdiff_t row_stride,
                               int n_words, int64_t *heads);

/* Writes log Z, and (n_words + 1)^2 contiguous marginals that do not overlap the scores. Either
 * result may be NULL. */
typedef int (*ensdep_marginals_f32)(void *workspace, const float *scores, ptrdiff_t row_stride,
                                    int n_words, int projective, int single_root,
                                    double *log_partition, float *marginals);
typedef int (*ensdep_marginals_f64)(void *workspace, const double *scores, ptrdiff_t row_stride,
                                    int n_words, int projective, int single_root,
                                    double *log_partition, double *marginals);

/* Reads votes[parser * row_stride + word - 1], where -1 abstains, and one weight per parser unless
 * `weights` is NULL. Writes n_words heads: like the votes, they have no entry for ROOT. */
typedef int (*ensdep_vote)(void *workspace, const int64_t *votes, ptrdiff_t row_stride,
                           int n_parsers, int n_words, const double *weights, int decoder, int ties,
                           int single_root, int64_t *heads);

typedef struct ensdep_api {
    int version;
    /* Scratch memory for one thread at a time, or NULL if memory is short. No decoder allocates for
     * sentences of up to max_words. Longer ones make the workspace grow, as marginals and votes may
     * when it first meets their size. */
    void *(*workspace_new)(int max_words);
    void (*workspace_free)(void *workspace);
    ensdep_decode_f32 eisner_f32;
    ensdep_decode_f64 eisner_f64;
    ensdep_decode_f32 mst_f32;
    ensdep_decode_f64 mst_f64;
    /* Since version 2. */
    ensdep_vote vote;
    ensdep_dpst_f32 dpst_f32;
    ensdep_dpst_f64 dpst_f64;
    ensdep_marginals_f32 marginals_f32;
    ensdep_marginals_f64 marginals_f64;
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
