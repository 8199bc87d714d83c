# cython: freethreading_compatible=True
"""What a parser written in Cython would do."""

from libc.stdint cimport int64_t

from ensdep cimport cython_api as api


def decode(const float[:, :, ::1] scores, int64_t[:, ::1] heads, bint projective):
    cdef int status = api.OK, n_words = scores.shape[1] - 1
    cdef Py_ssize_t index
    cdef void* workspace = api.workspace_new(n_words)
    if workspace == NULL:
        raise MemoryError
    with nogil:
        for index in range(scores.shape[0]):
            status = (api.eisner_f32 if projective else api.mst_f32)(
                workspace, &scores[index, 0, 0], n_words + 1, n_words, True, &heads[index, 0]
            )
            if status != api.OK:
                break
    api.workspace_free(workspace)
    names = {api.OK: "ok", api.NO_TREE: "no tree", api.BAD_SCORE: "bad score"}
    return names[status]
