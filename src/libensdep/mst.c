/* The best tree, projective or not. The contraction is in kernels/best/mst.h. */
#include "core.h"

int ens_decode_mst(const ens_sentence *sentence, double limit, ens_workspace *workspace,
                   int32_t *heads)
{
    const ens_real_kernels *const kernels = workspace->kernels->real + sentence->is_double;
    const int n_words = sentence->n_words;
    void *const scratch = ens_reserve(workspace, ENS_CHART, ens_mst_bytes(n_words));
    if (!scratch) return ENS_NO_MEMORY;
    int status = kernels->best_heads(sentence->scores, sentence->stride, n_words, limit, 0, heads);
    if (status != ENS_OK || ens_is_tree(heads, n_words, sentence->single_root, scratch))
        return status;
    if (ens_repair(sentence, 0, limit, workspace->kernels, scratch, heads) == ENS_OK) return ENS_OK;
    status = kernels->mst(sentence->scores, sentence->stride, n_words, sentence->single_root,
                          scratch, &workspace->cancellation, heads);
    for (int word = 0; status == ENS_OK && word < n_words; word++)
        if (ens_score_at(sentence, word + 1, heads[word]) < -limit) return ENS_FALL_BACK;
    return status;
}
