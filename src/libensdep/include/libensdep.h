/* libensdep: exact dependency-tree decoders in C11.
 *
 * A score matrix is scores[dependent * row_stride + head], with ROOT at index 0 and strides counted
 * in elements. Higher is better, and -inf forbids an arc. Row 0, the diagonal and padding may hold
 * anything. A tree is n_words + 1 heads, with 0 at position 0 and in padding.
 *
 * A workspace serves one thread at a time, and any number of threads may each use their own.
 */
#ifndef LIBENSDEP_H
#define LIBENSDEP_H

#include <stddef.h>
#include <stdint.h>

#if !defined(ENSDEP_EXPORTS) /* which only the build of the shared library defines */
#define ENSDEP_PUBLIC
#elif defined(_WIN32)
#define ENSDEP_PUBLIC __declspec(dllexport)
#else
#define ENSDEP_PUBLIC __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define ENSDEP_MAX_WORDS 8192

#ifndef ENSDEP_STATUS_DEFINED /* as in the Python package's ensdep.h */
#define ENSDEP_STATUS_DEFINED
enum ensdep_status {
    ENSDEP_OK = 0,
    ENSDEP_NO_TREE = 1,      /* -inf and the fixed heads leave no tree */
    ENSDEP_BAD_SCORE = 2,    /* NaN or +inf on an arc */
    ENSDEP_BAD_ARGUMENT = 3, /* a NULL pointer, or a size or length out of range */
    ENSDEP_NO_MEMORY = 4,
    ENSDEP_BAD_HEAD = 5 /* a fixed head outside its sentence */
};
#endif

/* Scratch memory, or NULL if memory is short. Decoding one sentence of up to `max_words` allocates
 * nothing more. Other calls make it grow when it first meets their size, so 0 will do. */
ENSDEP_PUBLIC void *ensdep_workspace_new(int max_words);
ENSDEP_PUBLIC void ensdep_workspace_free(void *workspace);

/* Every call on scores returns an ensdep_status. After one that was not ENSDEP_OK, this says what
 * was wrong and where. The text belongs to the workspace, and lasts until its next use. */
ENSDEP_PUBLIC const char *ensdep_error_message(void *workspace);
/* The index in its batch of the sentence at fault, or -1 if the fault was no sentence's. */
ENSDEP_PUBLIC ptrdiff_t ensdep_error_sentence(const void *workspace);

/* The best tree of one sentence, whose arcs may cross. */
ENSDEP_PUBLIC int ensdep_mst_f32(void *workspace, const float *scores, ptrdiff_t row_stride,
                                 int n_words, int single_root, int64_t *heads);
ENSDEP_PUBLIC int ensdep_mst_f64(void *workspace, const double *scores, ptrdiff_t row_stride,
                                 int n_words, int single_root, int64_t *heads);

/* The best projective tree. */
ENSDEP_PUBLIC int ensdep_eisner_f32(void *workspace, const float *scores, ptrdiff_t row_stride,
                                    int n_words, int single_root, int64_t *heads);
ENSDEP_PUBLIC int ensdep_eisner_f64(void *workspace, const double *scores, ptrdiff_t row_stride,
                                    int n_words, int single_root, int64_t *heads);

/* DPST: the projective tree whose phrases score most, by span_scores[begin * row_stride + end]. */
ENSDEP_PUBLIC int ensdep_dpst_tree_f32(void *workspace, const float *span_scores,
                                       ptrdiff_t row_stride, int n_words, int64_t *heads);
ENSDEP_PUBLIC int ensdep_dpst_tree_f64(void *workspace, const double *span_scores,
                                       ptrdiff_t row_stride, int n_words, int64_t *heads);

/* Sums over trees: log Z, and (n_words + 1)^2 contiguous marginals that do not overlap the scores.
 * Either result may be NULL. */
ENSDEP_PUBLIC int ensdep_sums_f32(void *workspace, const float *scores, ptrdiff_t row_stride,
                                  int n_words, int projective, int single_root,
                                  double *log_partition, float *marginals);
ENSDEP_PUBLIC int ensdep_sums_f64(void *workspace, const double *scores, ptrdiff_t row_stride,
                                  int n_words, int projective, int single_root,
                                  double *log_partition, double *marginals);

/* A padded batch, [n_sentences][max_words + 1][max_words + 1]. From `is_double` on, 0 is each
 * field's default. */
typedef struct ensdep_batch {
    const void *scores;
    ptrdiff_t n_sentences;
    int max_words;
    int is_double;          /* float64 scores, in place of float32 */
    const int64_t *lengths; /* each sentence's words, without ROOT; by default max_words */
    const int64_t *fixed;   /* heads that each tree must have, laid out like the result; -1 or -100
                               leaves a word free */
    int multi_root;         /* whether several words may attach to ROOT */
    int allow_no_tree;      /* in place of ENSDEP_NO_TREE: heads of -1, a log Z of -inf */
    ptrdiff_t row_stride, sentence_stride; /* by default the scores are contiguous */
} ensdep_batch;

/* Each writes heads[n_sentences][max_words + 1]. DPST takes neither `fixed` nor `multi_root`. */
ENSDEP_PUBLIC int ensdep_mst_batch(void *workspace, const ensdep_batch *batch, int64_t *heads);
ENSDEP_PUBLIC int ensdep_eisner_batch(void *workspace, const ensdep_batch *batch, int64_t *heads);
ENSDEP_PUBLIC int ensdep_dpst_batch(void *workspace, const ensdep_batch *batch, int64_t *heads);

/* Writes log_partitions[n_sentences], and contiguous marginals with the type and shape of the
 * scores, 0 in padding. Either may be NULL. */
ENSDEP_PUBLIC int ensdep_sums_batch(void *workspace, const ensdep_batch *batch, int projective,
                                    double *log_partitions, void *marginals);

/* The instruction sets that this machine can run, fastest first, and NULL past the last. */
ENSDEP_PUBLIC const char *ensdep_simd_available(int rank);
/* The one that new workspaces take: the fastest, unless ensdep_use_simd has named another. */
ENSDEP_PUBLIC const char *ensdep_simd(void);
ENSDEP_PUBLIC int ensdep_use_simd(const char *name);

#ifdef __cplusplus
}
#endif
#endif
