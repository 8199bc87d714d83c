/* Groups of sentences of nearly one length. */
#include <string.h>

#include "core.h"

/* Moves the sentences of one length to `members`, in the order in which they came. */
static int take(ens_packer *packer, int n_words, int *members)
{
    const int count = packer->counts[n_words];
    for (int left = count, member = packer->newest[n_words]; left; member = packer->older[member])
        members[--left] = member;
    packer->counts[n_words] = 0;
    return count;
}

void ens_pack(ens_packer *packer, int member, int n_words)
{
    int members[ENS_MAX_GROUP_SIZE];
    if (!packer->longest) {
        memset(packer->counts, 0, sizeof packer->counts);
        memset(packer->newest, 0, sizeof packer->newest);
    }
    if (n_words > packer->longest) packer->longest = n_words;
    packer->older[member] = packer->newest[n_words];
    packer->newest[n_words] = (int16_t)member;
    if (++packer->counts[n_words] == packer->group_size)
        packer->run(packer->context, members, take(packer, n_words, members));
}

/* Groups neighbouring lengths wherever that beats taking the sentences one at a time. */
void ens_finish_packing(ens_packer *packer)
{
    int members[2 * ENS_MAX_GROUP_SIZE], lengths[2 * ENS_MAX_GROUP_SIZE];
    for (int next = packer->longest, waiting = 0;;) {
        for (; next && waiting < packer->group_size; next--)
            for (int n = packer->counts[next] ? take(packer, next, members + waiting) : 0; n; n--)
                lengths[waiting++] = next;
        if (!waiting) return;
        int count = waiting < packer->group_size ? waiting : packer->group_size, work = 0;
        for (int lane = 0; lane < count; lane++) work += lengths[lane] * lengths[lane];
        /* A long group's chart no longer fits in the cache. */
        const double share = lengths[0] <= 64 ? packer->least_share : 0.75;
        if (work <= share * packer->group_size * lengths[0] * lengths[0]) count = 1;
        packer->run(packer->context, members, count);
        waiting -= count;
        memmove(members, members + count, waiting * sizeof *members);
        memmove(lengths, lengths + count, waiting * sizeof *lengths);
    }
}
