"""The estimators as Python sees them. Arguments are checked by the callers."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from .bindings cimport Call, Points, address, require_memory
from .bootstrap cimport Resampling
from .components cimport count_components
from .curve cimport estimate_curve
from .depth cimport find_depths
from .eigen cimport Eigen, find_values, load_matrix, start_eigen
from .frame cimport find_origin
from .gram cimport Gram, make_gram
from .graph cimport LARGEST_GAMMA, GraphEstimate, estimate_graph_length, graph_depth
from .growth cimport MOST_DIMENSION
from .job cimport size_job
from .local cimport LocalSettings, estimate_local
from .mle cimport Estimate, estimate_mle
from .moments cimport Selection, find_moments
from .neighborhoods cimport search_of
from .points cimport list_distinct
from .ranks cimport keep_lists
from .rows cimport Rows
from .subsamples cimport N_DEFAULT_SIZES, fill_default_sizes

import numpy as np

from .bindings import METHODS

LOCAL_ESTIMATORS = ("graph_length", "mle", "pca")
HIGHEST_DIMENSION = MOST_DIMENSION
HIGHEST_GAMMA = LARGEST_GAMMA


def default_sizes(int64_t n):
    sizes = np.empty(N_DEFAULT_SIZES, np.int64)
    fill_default_sizes(n, <int64_t*>address(sizes))
    return sizes


cdef Graphs describe_graphs(int64_t n, int64_t k, double gamma, sizes):
    return Graphs(n, k, gamma, <int64_t*>address(sizes), len(sizes))


def search_depth(int64_t n, int64_t k, sizes):
    """How many neighbours the mean graph lengths need."""
    cdef Call call = Call(1)
    cdef Graphs graphs = describe_graphs(n, k, 1, sizes)
    return graph_depth(&call.job, &graphs)


def components_needed(const double[:, ::1] variances, double share):
    """For each line of falling variances."""
    cdef double[::1] counts = np.empty(len(variances))
    cdef int64_t i
    for i in range(len(variances)):
        counts[i] = count_components(&variances[i, 0], variances.shape[1], share)
    return counts.base


def eigenvalues(const double[:, ::1] lower):
    """Of a positive semidefinite matrix, as falling shares of its trace."""
    cdef Call call = Call(1)
    cdef Eigen eigen
    start_eigen(&call.job, &eigen, len(lower), False)
    call.check()
    with nogil:
        load_matrix(&eigen, 0, &lower[0, 0], eigen.order)
        find_values(&eigen, 1)
    return np.array(<double[:eigen.order]>eigen.values)


def products(Points held, int n_threads):
    """The lower triangle of the centred, distinct rows' scatter or Gram matrix, and its unit.

    The matrix is the smaller of the two. Its entries are products of values times the unit.
    """
    cdef Call call = Call(n_threads)
    cdef const Rows* rows = &held.index.points.rows
    cdef int64_t n_rows = held.n_distinct, n_columns = rows.n_columns
    cdef int64_t order = min(n_rows, n_columns)
    require_memory(24.0 * order * order)
    cdef const int32_t* which = list_distinct(&call.job, &held.index.points)
    cdef double unit = min(1.0, 2.0 ** 480 / held.index.points.largest)
    cdef Gram gram
    cdef Selection selection = Selection(rows, which)
    if n_rows < n_columns:
        size_job(&call.job, n_rows // 16, n_columns, order // 2)
        with nogil:
            gram = make_gram(
                &call.job, rows, which, n_rows, find_origin(&call.job, rows, which, n_rows))
        call.check()
        lower = np.tril(np.asarray(<double[:n_rows, :gram.stride]>gram.products)[:, :n_rows])
        lower *= unit * unit
        means = (lower.sum(axis=0) + lower.sum(axis=1) - lower.diagonal()) / n_rows
        return lower - means - (means - means.mean())[:, None], unit * rows.scale
    mean, scatter = np.empty(n_columns), np.empty((n_columns, n_columns))
    cdef double* to_mean = <double*>address(mean)
    cdef double* to_scatter = <double*>address(scatter)
    with nogil:
        find_moments(&call.job, &selection, 1, n_rows, unit, to_mean, to_scatter)
    call.check()
    return scatter, unit * rows.scale


cdef class Source:
    """An estimator's neighbours: a search of `points`, or C-ordered tables from a done one."""

    def __cinit__(
        self, Points points, distances, indices, method, int64_t n_queries, uint64_t seed
    ):
        self.held = points, distances, indices
        if points is not None:
            self.source = search_of(&points.index.points)
        else:
            self.source.stored_scale = 2.0 ** -round(
                np.log2([distances[:, 0].min(), distances[:, -1].max()]).mean())
        self.source.method = METHODS.index(method)
        self.source.n_queries, self.source.seed = n_queries, seed
        if distances is not None:
            self.source.stored = <const double*>address(distances)
            self.source.n_rows, self.source.n_stored = distances.shape
        if indices is not None:
            self.source.stored_rows = <const int32_t*>address(indices)

    @property
    def method(self):
        return METHODS[self.source.method]

    @property
    def work(self):
        return self.source.work

    def keep(self, int64_t k, int n_threads, progress=None):
        """Distances and indices, zero but for the distinct rows; and those, near ones together."""
        cdef Call call = Call(n_threads, progress)
        require_memory(12.0 * self.source.n_rows * k)
        distances = np.zeros((self.source.n_rows, k))
        indices = np.zeros((self.source.n_rows, k), np.int32)
        order = np.empty(self.source.n_queries, np.int32)
        cdef double* to_distances = <double*>address(distances)
        cdef int32_t* to_indices = <int32_t*>address(indices)
        cdef int32_t* to_order = <int32_t*>address(order)
        with nogil:
            keep_lists(&call.job, &self.source, k, to_distances, to_indices, to_order)
        call.check()
        return distances, indices, order

    def mle(self, int64_t k, bint unbiased, int n_threads, progress=None):
        """Eq. 3 for each row, and the fields of an Estimate."""
        cdef Call call = Call(n_threads, progress)
        cdef Estimate estimate
        local = np.empty(self.source.n_rows)
        cdef double* to_local = <double*>address(local)
        with nogil:
            estimate_mle(&call.job, &self.source, k, unbiased, to_local, &estimate)
        call.check()
        return local, estimate

    def curve(self, int64_t k_max, int n_threads, progress=None):
        """Eq. 5 and eq. 4 from k = 3, and the share of tied neighbours."""
        cdef Call call = Call(n_threads, progress)
        inverse, direct = np.empty(k_max - 2), np.empty(k_max - 2)
        cdef double* to_inverse = <double*>address(inverse)
        cdef double* to_direct = <double*>address(direct)
        cdef double tied_share
        with nogil:
            tied_share = estimate_curve(&call.job, &self.source, k_max, to_inverse, to_direct)
        call.check()
        return inverse, direct, tied_share

    def graph_length(
        self, int64_t k, double gamma, sizes, int64_t n_replicates, int64_t block, int n_threads,
        progress=None,
    ):
        """The mean length at each size, and the fields of a GraphEstimate."""
        cdef Call call = Call(n_threads, progress)
        cdef Graphs graphs = describe_graphs(self.source.n_queries, k, gamma, sizes)
        cdef Resampling resampling = Resampling(n_replicates, block, self.source.seed)
        cdef GraphEstimate estimate
        lengths = np.empty(len(sizes))
        cdef double* to_lengths = <double*>address(lengths)
        with nogil:
            estimate_graph_length(
                &call.job, &self.source, &graphs, resampling, to_lengths, &estimate)
        call.check()
        with np.errstate(over="ignore", under="ignore"):
            lengths = (lengths ** (1 / gamma) / estimate.unit / self.source.stored_scale) ** gamma
        return lengths, estimate

    def local(
        self, estimator, int64_t neighborhood, bint closed, int64_t n_votes, int64_t k,
        double gamma, sizes, double share, int n_threads, progress=None,
    ):
        """Each row's voted whole number and continuous value, and the share of ties."""
        cdef Call call = Call(n_threads, progress)
        cdef LocalSettings settings = LocalSettings(
            LOCAL_ESTIMATORS.index(estimator), neighborhood, closed, n_votes,
            describe_graphs(neighborhood if closed else self.source.n_queries, k, gamma, sizes),
            share)
        whole, continuous = np.empty(self.source.n_rows), np.empty(self.source.n_rows)
        cdef double* to_whole = <double*>address(whole)
        cdef double* to_continuous = <double*>address(continuous)
        cdef double tied_share
        with nogil:
            tied_share = estimate_local(&call.job, &self.source, &settings, to_whole, to_continuous)
        call.check()
        return whole, continuous, tied_share

    def depths(self, int n_threads):
        cdef Call call = Call(n_threads)
        depths = np.empty(self.source.n_rows)
        cdef double* to_depths = <double*>address(depths)
        with nogil:
            find_depths(&call.job, self.source.points, to_depths)
        call.check()
        return depths
