"""The statistics' kernels as Python sees them. Arguments are checked by the callers."""

from libc.stdint cimport int32_t, int64_t

from .affinity cimport Affinity, sum_affinities
from .bindings cimport Call, address, describe, require_memory
from .job cimport allocate
from .moments cimport Selection, find_moments
from .rows cimport Rows

import numpy as np


def moments(selections, int n_threads):
    """The mean and scatter of several (runs of rows, int32 row numbers), side by side."""
    cdef Call call = Call(n_threads)
    cdef int64_t count = len(selections)
    cdef Rows* rows = <Rows*>allocate(&call.job, count * sizeof(Rows))
    cdef Selection* chosen = <Selection*>allocate(&call.job, count * sizeof(Selection))
    cdef int64_t i, n_columns = 0, n_rows = len(selections[0][1])
    call.check()
    for i in range(count):
        rows[i] = describe(selections[i][0])
        chosen[i] = Selection(rows + i, <int32_t*>address(selections[i][1]))
        n_columns += rows[i].n_columns
    require_memory(40.0 * n_columns * n_columns)
    mean, scatter = np.empty(n_columns), np.empty((n_columns, n_columns))
    cdef double* to_mean = <double*>address(mean)
    cdef double* to_scatter = <double*>address(scatter)
    with nogil:
        find_moments(&call.job, chosen, count, n_rows, 1, to_mean, to_scatter)
    call.check()
    return mean, scatter


def affinities(lists, powers, tie_ends, ks, weights, corrections, counts, int n_threads):
    """The arguments are C-ordered, and are the fields of an Affinity."""
    cdef Call call = Call(n_threads)
    cdef Affinity a
    a.lists, a.powers = <int32_t*>address(lists), <double*>address(powers)
    a.tie_ends, a.counts = <int32_t*>address(tie_ends), <int32_t*>address(counts)
    a.ks, a.n_ks = <int64_t*>address(ks), len(ks)
    a.weights, a.corrections = <double*>address(weights), <double*>address(corrections)
    a.n_lists, a.depth = lists.shape
    a.n_labellings, _, a.n_values = counts.shape
    a.sizes[0], a.sizes[1] = counts[0].sum(axis=1)
    sums = np.empty(a.n_labellings)
    cdef double* to_sums = <double*>address(sums)
    with nogil:
        sum_affinities(&call.job, &a, to_sums)
    call.check()
    return sums
