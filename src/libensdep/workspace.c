/* Scratch memory. */
#define _DEFAULT_SOURCE /* for madvise */
#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "core.h"

void *ens_grow(ens_buffer *buffer, size_t size)
{
    free(buffer->block);
    buffer->block = malloc(size + 64);
#ifdef MADV_HUGEPAGE
    /* A long sentence's chart spans more small pages than the CPU can keep track of. */
    const size_t skipped = -(uintptr_t)buffer->block % 65536;
    if (buffer->block && size > (2 << 20))
        madvise((char *)buffer->block + skipped, size - skipped, MADV_HUGEPAGE);
#endif
    buffer->aligned = (char *)(((uintptr_t)buffer->block + 63) & ~(uintptr_t)63);
    buffer->size = buffer->block ? size + 1 : 0;
    return buffer->aligned;
}

void ens_trim(ens_workspace *workspace, size_t kept)
{
    for (int slot = 0; slot < ENS_N_SLOTS; slot++) {
        if (workspace->buffers[slot].size <= kept) continue;
        free(workspace->buffers[slot].block);
        workspace->buffers[slot] = (ens_buffer){NULL, NULL, 0};
    }
}

void ensdep_workspace_free(void *workspace)
{
    if (workspace) ens_trim(workspace, 0);
    free(workspace);
}
