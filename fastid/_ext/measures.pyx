"""The raw measurements of sets, as Python sees them. Arguments are checked by the callers."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from .bindings cimport Call, Points, address, require_memory
from .bridges cimport find_tree_lengths
from .components cimport Treatment
from .estimates cimport Source, describe_graphs
from .gather cimport Gathered, gather_products, start_gathered
from .inner cimport (
    Sets, count_inner_pairs, find_inner_ranks, find_inner_shapes, find_inner_tree_lengths)
from .job cimport allocate
from .linear cimport Whitening, count_inner_inseparable, find_inner_variances
from .local cimport GRAPH_LENGTH, LocalSettings, estimate_sets
from .matrix cimport rule_for_repeats
from .ranks cimport Ranks, count_pairs, find_ranks
from .separability cimport Cloud, count_inseparable
from .shapes cimport Shape, find_shapes, measure_shape, shape_scratch_bytes
from .spanning cimport Draws
from .ties cimport SURELY_FLAT, TIES_CHECKED

from math import prod

import numpy as np

STATISTICS = ("angles", "chords", "volumes", "projections")
FLAT = SURELY_FLAT
TIED_AMONG = TIES_CHECKED


def repeat_rule(bint single):
    return rule_for_repeats(single)


cdef object empty(shape, dtype=float):
    require_memory(8.0 * prod(shape))
    return np.empty(shape, dtype)


cdef Shape describe_shape(
    statistic, int64_t k, double smallest, const int32_t[:, ::1] simplices, out
):
    cdef Shape shape = Shape(
        STATISTICS.index(statistic), k, smallest, NULL, 0, 0, <double*>address(out), out[0].size)
    if simplices is not None:
        shape.simplices = &simplices[0, 0]
        shape.n_simplices, shape.n_edges = simplices.shape[0], simplices.shape[1]
    return shape


def set_shape(Points points, const int32_t[::1] which, statistic, simplices):
    """A statistic that needs no centre, of one set of rows."""
    cdef Call call = Call(1)
    cdef Gathered products
    out = empty((2,))
    cdef Shape shape = describe_shape(statistic, len(which), 0, simplices, out)
    cdef double* scratch = <double*>allocate(&call.job, shape_scratch_bytes(&shape))
    start_gathered(&call.job, &products, &points.index.points, shape.k)
    call.check()
    with nogil:
        gather_products(&products, which[0], &which[0])
        measure_shape(&shape, &products, 0, scratch)
    return out


def inseparable(
    const double[:, ::1] coordinates, const double[::1] alphas, int n_threads, progress
):
    """For each margin and point, the other points that it cannot be separated from."""
    cdef Call call = Call(n_threads, progress)
    cdef int64_t n = coordinates.shape[0], n_axes = coordinates.shape[1]
    cdef Cloud cloud = Cloud(&coordinates[0, 0], n, n_axes, n_axes, &alphas[0], len(alphas))
    cdef double[:, ::1] counts = empty((len(alphas), n))
    with nogil:
        count_inseparable(&call.job, &cloud, &counts[0, 0])
    call.check()
    return counts.base


cdef class Measurer:
    """Measures a whole set through its `source`, or else each line of `lists` by itself.

    Values for each point come for every row of a whole set, and are set for the distinct ones.
    """

    cdef Source source
    cdef Sets sets
    cdef object held
    cdef object progress
    cdef int n_threads
    cdef bint is_whole
    cdef double scale
    cdef readonly double tied_share

    def __cinit__(self, Source source, Points points, lists, int n_threads, progress=None):
        self.source, self.held, self.is_whole = source, (points, lists), lists is None
        self.n_threads, self.progress = n_threads, progress
        if self.is_whole:
            self.sets = Sets(NULL, NULL, 1, source.source.n_rows)
            self.scale = source.source.stored_scale
        else:
            self.sets = Sets(
                &points.index.points, <int32_t*>address(lists), lists.shape[0], lists.shape[1])
            self.scale = points.index.points.rows.scale

    def distances(self, const int64_t[::1] ranks):
        """[rank][set][point]. Rank 0 is the mean of those up to the highest rank."""
        cdef Call call = Call(self.n_threads, self.progress)
        out = empty((len(ranks), self.sets.n_sets, self.sets.size))
        cdef Ranks wanted = Ranks(&ranks[0], len(ranks), max(ranks), 1 / self.scale,
                                  <double*>address(out), self.sets.n_sets * self.sets.size)
        with nogil:
            if self.is_whole:
                self.tied_share = find_ranks(&call.job, &self.source.source, &wanted)
            else:
                find_inner_ranks(&call.job, &self.sets, &wanted)
        call.check()
        return out

    def pairs_within(self, const double[::1] radii):
        """Of a whole set only: the ordered pairs nearer than each of two rising radii."""
        cdef Call call = Call(self.n_threads, self.progress)
        cdef int64_t[::1] counts = empty((2,), np.int64)
        with nogil:
            count_pairs(&call.job, &self.source.source, &radii[0], &counts[0])
        call.check()
        return counts.base

    def pairs_at(self, const int64_t[::1] ranks):
        """Of lists only: each set's median distances at two ranks, and the pairs within them."""
        cdef Call call = Call(self.n_threads)
        cdef double[:, :, ::1] out = empty((self.sets.n_sets, 2, 2))
        with nogil:
            count_inner_pairs(&call.job, &self.sets, &ranks[0], &out[0, 0, 0])
        call.check()
        return out.base[:, 0], out.base[:, 1]

    def shapes(self, statistic, int64_t k, double smallest, simplices):
        """[2][set][point]: see shapes.pxd."""
        cdef Call call = Call(self.n_threads, self.progress)
        out = empty((2, self.sets.n_sets, self.sets.size))
        cdef Shape shape = describe_shape(statistic, k, smallest, simplices, out)
        with nogil:
            if self.is_whole:
                self.tied_share = find_shapes(&call.job, &self.source.source, &shape)
            else:
                find_inner_shapes(&call.job, &self.sets, &shape)
        call.check()
        return out

    def tree_lengths(self, const uint8_t[:, ::1] bits, const double[::1] powers):
        """[set][draw][power]: the logarithm of the sum of the powers of a spanning tree's edges."""
        cdef Call call = Call(self.n_threads, self.progress)
        cdef Draws draws = Draws(&bits[0, 0], len(bits), &powers[0], len(powers))
        cdef double[:, :, ::1] logs = empty((self.sets.n_sets, len(bits), len(powers)))
        with nogil:
            if self.is_whole:
                find_tree_lengths(&call.job, &self.source.source, &draws, &logs[0, 0, 0])
            else:
                find_inner_tree_lengths(&call.job, &self.sets, &draws, &logs[0, 0, 0])
        call.check()
        return logs.base

    def variances(self, bint centred, bint standardized, const int32_t[:, ::1] shuffle):
        """Of lists only: each set's falling shares of the variance, and its sum of squares."""
        cdef Call call = Call(self.n_threads)
        cdef Treatment treatment = Treatment(centred, standardized, NULL)
        if shuffle is not None:
            treatment.shuffle = &shuffle[0, 0]
        cdef double[:, ::1] shares = empty(
            (self.sets.n_sets, min(self.sets.size, self.sets.points.rows.n_columns)))
        cdef double[::1] squares = empty((self.sets.n_sets,))
        with nogil:
            find_inner_variances(&call.job, &self.sets, treatment, &shares[0, 0], &squares[0])
        call.check()
        return shares.base, squares.base

    def inseparable(self, double least_share, bint on_sphere, const double[::1] alphas):
        """Of lists only: for each set and margin, the ordered pairs that are inseparable."""
        cdef Call call = Call(self.n_threads)
        cdef Whitening whitening = Whitening(least_share, on_sphere, &alphas[0], len(alphas))
        cdef double[:, ::1] counts = empty((self.sets.n_sets, len(alphas)))
        with nogil:
            count_inner_inseparable(&call.job, &self.sets, &whitening, &counts[0, 0])
        call.check()
        return counts.base

    def graph_dimensions(self, int64_t k, double gamma, sizes):
        """Of lists only: each set's whole and continuous graph-length dimension."""
        cdef Call call = Call(self.n_threads)
        cdef LocalSettings settings = LocalSettings(
            GRAPH_LENGTH, self.sets.size, True, 0, describe_graphs(self.sets.size, k, gamma, sizes),
            0)
        cdef double[:, ::1] out = empty((2, self.sets.n_sets))
        with nogil:
            estimate_sets(&call.job, &self.sets, &settings, &out[0, 0], &out[1, 0])
        call.check()
        return out.base
