/* A program on libensdep alone: `decode METHOD INPUT OUTPUT SIMD`. test_library.py runs it.
 *
 * INPUT holds int64 values, and then the scores: the number of sentences, the padded number of
 * words, whether the scores are float64, whether there is one root, whether heads are fixed, the
 * lengths, and any fixed heads. OUTPUT gets the results of the call on the batch. Unless heads are
 * fixed, those of the calls on each sentence follow.
 */
#include <libensdep.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *input, *output;
static void *workspace;

static void *zeros(size_t count, size_t size)
{
    void *const values = calloc(count ? count : 1, size);
    if (!values) exit(100);
    return values;
}

static void *read_values(size_t count, size_t size)
{
    void *const values = zeros(count, size);
    if (fread(values, size, count, input) != count) exit(101);
    return values;
}

static void check(int status)
{
    if (status == ENSDEP_OK) return;
    fprintf(stderr, "%d; %s\n", (int)ensdep_error_sentence(workspace),
            ensdep_error_message(workspace));
    _Exit(status);
}

static void write_values(void *values, size_t count, size_t size)
{
    if (fwrite(values, size, count, output) != count) exit(102);
    free(values);
}

static int decode_sentence(char method, const ensdep_batch *batch, const void *scores, int n_words,
                           int64_t *heads)
{
    const int side = batch->max_words + 1, one_root = !batch->multi_root;
    if (batch->is_double)
        return method == 'm' ? ensdep_mst_f64(workspace, scores, side, n_words, one_root, heads)
               : method == 'e'
                   ? ensdep_eisner_f64(workspace, scores, side, n_words, one_root, heads)
                   : ensdep_dpst_tree_f64(workspace, scores, side, n_words, heads);
    return method == 'm'   ? ensdep_mst_f32(workspace, scores, side, n_words, one_root, heads)
           : method == 'e' ? ensdep_eisner_f32(workspace, scores, side, n_words, one_root, heads)
                           : ensdep_dpst_tree_f32(workspace, scores, side, n_words, heads);
}

static void decode(char method, const ensdep_batch *batch, size_t step)
{
    const size_t count = batch->n_sentences, side = batch->max_words + 1;
    int64_t *heads = memset(zeros(count * side, sizeof *heads), 7, count * side * sizeof *heads);
    check((method == 'm'   ? ensdep_mst_batch
           : method == 'e' ? ensdep_eisner_batch
                           : ensdep_dpst_batch)(workspace, batch, heads));
    write_values(heads, count * side, sizeof *heads);
    for (size_t index = 0; !batch->fixed && index < count; index++) {
        heads = zeros(side, sizeof *heads);
        check(decode_sentence(method, batch, (const char *)batch->scores + index * step,
                              (int)batch->lengths[index], heads));
        write_values(heads, side, sizeof *heads);
    }
}

static void sum(int projective, const ensdep_batch *batch, size_t step)
{
    const size_t count = batch->n_sentences, side = batch->max_words + 1;
    double *totals = zeros(count, sizeof *totals);
    void *marginals = memset(zeros(count, step), 7, count * step);
    check(ensdep_sums_batch(workspace, batch, projective, totals, marginals));
    write_values(totals, count, sizeof *totals);
    write_values(marginals, count, step);
    for (size_t index = 0; !batch->fixed && index < count; index++) {
        const void *const scores = (const char *)batch->scores + index * step;
        const int n_words = (int)batch->lengths[index], one_root = !batch->multi_root;
        const size_t cells = (size_t)(n_words + 1) * (n_words + 1), size = step / side / side;
        totals = zeros(1, sizeof *totals), marginals = zeros(cells, size);
        check(batch->is_double ? ensdep_sums_f64(workspace, scores, side, n_words, projective,
                                                 one_root, totals, marginals)
                               : ensdep_sums_f32(workspace, scores, side, n_words, projective,
                                                 one_root, totals, marginals));
        write_values(totals, 1, sizeof *totals);
        write_values(marginals, cells, size);
    }
}

int main(int n_arguments, char **arguments)
{
    if (n_arguments != 5 || ensdep_use_simd(arguments[4]) != ENSDEP_OK) return 103;
    input = fopen(arguments[2], "rb"), output = fopen(arguments[3], "wb");
    workspace = ensdep_workspace_new(0);
    if (!input || !output || !workspace) return 104;

    int64_t *const header = read_values(5, sizeof *header);
    const size_t count = header[0], side = header[1] + 1, step = side * side * (header[2] ? 8 : 4);
    int64_t *const lengths = read_values(count, sizeof *lengths);
    int64_t *const fixed = header[4] ? read_values(count * side, sizeof *fixed) : NULL;
    void *const scores = read_values(count, step);
    const ensdep_batch batch = {.scores = scores,
                                .n_sentences = count,
                                .max_words = (int)header[1],
                                .is_double = (int)header[2],
                                .lengths = lengths,
                                .fixed = fixed,
                                .multi_root = !header[3]};
    if (strstr(arguments[1], "sums"))
        sum(!strcmp(arguments[1], "projective-sums"), &batch, step);
    else
        decode(arguments[1][0], &batch, step);

    free(scores), free(fixed), free(lengths), free(header);
    ensdep_workspace_free(workspace);
    return fclose(input) || fclose(output);
}
