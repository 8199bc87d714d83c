/* The best tree under phrase scores. The recurrence is in kernels/best/recurrences.h. */
#include "core.h"

int ens_decode_dpst(const ens_sentence *sentence, double limit, ens_workspace *workspace,
                    int32_t *heads)
{
    const size_t size = ens_dpst_bytes(sentence->n_words, 4 << sentence->is_double);
    void *const scratch = ens_reserve(workspace, ENS_CHART, size);
    if (!scratch) return ENS_NO_MEMORY;
    return workspace->kernels->real[sentence->is_double].dpst(sentence->scores, sentence->stride,
                                                              sentence->n_words, limit, scratch,
                                                              &workspace->cancellation, heads);
}
