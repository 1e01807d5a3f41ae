"""fastid's kernels without the GIL. Build with: cythonize -i guesses.pyx"""

from libc.stdint cimport int64_t

from fastid.capi cimport (
    fastid_index, fastid_index_create, fastid_index_free, fastid_index_query, fastid_mle,
    fastid_strerror)

import numpy as np


cdef int check(int status) except -1 nogil:
    if status:
        with gil:
            raise ValueError(fastid_strerror(status).decode())
    return 0


def dimension(const double[:, ::1] profiles):
    cdef double found
    with nogil:
        check(fastid_mle(&profiles[0, 0], profiles.shape[0], profiles.shape[1], 20, &found))
    return found


def best_matches(const double[:, ::1] models, const double[:, ::1] observed):
    """Looks up one profile at a time, as the loop of an inversion would."""
    cdef int64_t[::1] best = np.empty(len(observed), np.int64)
    cdef fastid_index* index
    cdef double distance
    cdef Py_ssize_t i
    check(fastid_index_create(&models[0, 0], models.shape[0], models.shape[1], 0, &index))
    try:
        with nogil:
            for i in range(observed.shape[0]):
                check(fastid_index_query(
                    index, &observed[i, 0], 1, observed.shape[1], 1, 1, &distance, &best[i]))
    finally:
        fastid_index_free(index)
    return np.asarray(best)
