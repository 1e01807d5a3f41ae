"""The core as Python sees it. Arguments are checked by the callers, in Python."""

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint8_t, uint64_t

from . cimport job as jobs
from .curve cimport estimate_curve
from .job cimport Job, end_job, require, start_job
from .mle cimport Estimate, estimate_mle
from .neighborhoods cimport Neighborhoods
from .points cimport find_points
from .rows cimport Rows
from .store cimport Index, build_index, store_neighbors
from .tree cimport Method

import sys

import numpy as np

METHODS = ("auto", "kd_tree", "ball_tree", "brute")


cdef bint watch(void* context, double progress) noexcept with gil:
    cdef Call call = <Call>context
    try:
        PyErr_CheckSignals()
        if call.progress is not None:
            call.progress(progress)
    except BaseException as error:
        call.interruption = error
        return True
    return False


cdef class Call:
    """A job that answers Ctrl-C, reports progress and ends in Python exceptions."""

    cdef Job job
    cdef object progress
    cdef object interruption

    def __cinit__(self, int n_threads, progress=None):
        start_job(&self.job, n_threads)
        self.job.watcher, self.job.watcher_context = watch, <void*>self
        self.progress = progress
        multiprocessing = sys.modules.get("multiprocessing")
        if n_threads == 0 and multiprocessing is not None:
            self.job.in_pool = multiprocessing.parent_process() is not None

    def __dealloc__(self):
        end_job(&self.job)

    cdef check(self):
        if self.job.status == jobs.OK:
            return
        end_job(&self.job)
        if self.job.status == jobs.INTERRUPTED:
            raise self.interruption
        if self.job.status == jobs.NO_MEMORY:
            raise MemoryError(
                f"this needs {self.job.bytes_wanted / 2**30:,.1f} GiB, which is more than is "
                "available; use fewer rows or a smaller k")
        if self.job.status == jobs.NOT_FINITE:
            raise FloatingPointError
        raise ValueError(
            "the values span too many orders of magnitude for float64 to hold their distances; "
            "mask or round away extremes such as 1e308 or 1e-300")


cpdef require_memory(double size):
    """Raises MemoryError at once if this many bytes cannot fit in the machine."""
    cdef Call call = Call(1)
    require(&call.job, size)
    call.check()


cdef void* address(array) except NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    cdef void* start = view.buf
    PyBuffer_Release(&view)
    return start


cdef Rows describe(array):
    """`array` is (runs, rows in a run, columns), and must outlive the result."""
    cdef Rows rows
    cdef int64_t n_runs
    n_runs, rows.run_length, rows.n_columns = array.shape
    rows.run_stride, rows.row_stride, rows.column_stride = array.strides
    rows.data, rows.n_rows, rows.scale = <const char*>address(array), n_runs * rows.run_length, 1
    dtype = array.dtype
    rows.kind, rows.item_size, rows.swapped = ord(dtype.kind), dtype.itemsize, not dtype.isnative
    if rows.n_columns == 1:
        rows.column_stride = rows.item_size
    return rows


cdef class Points:
    """The valid, distinct rows of an array, and then perhaps an index of them."""

    cdef Index index
    cdef Call owner  # of the memory
    cdef object array

    def __cinit__(self, array, masked, int n_threads):
        cdef Rows rows = describe(array)
        cdef const uint8_t* flags = NULL if masked is None else <uint8_t*>address(masked)
        self.array, self.owner = array, Call(n_threads)
        with nogil:
            find_points(&self.owner.job, &self.index.points, &rows, flags)
        self.owner.check()

    @property
    def n_distinct(self):
        return self.index.points.n_distinct

    @property
    def n_invalid(self):
        return self.index.points.n_invalid

    def build_index(self, method, int64_t k, int64_t n_queries):
        """Builds for about this k and this many queries. Returns the method chosen."""
        cdef Method code = METHODS.index(method)
        with nogil:
            build_index(&self.owner.job, &self.index, code, k, n_queries)
        self.owner.check()
        return METHODS[self.index.tree.method]

    def neighbors(self, queries, int64_t k, int n_threads, progress=None):
        """Distances and indices for each query, or with None for each indexed row."""
        cdef Call call = Call(n_threads, progress)
        cdef Rows rows = self.index.points.rows if queries is None else describe(queries)
        cdef const Rows* others = NULL if queries is None else &rows
        require_memory(16.0 * rows.n_rows * k)
        distances = np.empty((rows.n_rows, k))
        indices = np.empty((rows.n_rows, k), np.int64)
        cdef double* to_distances = <double*>address(distances)
        cdef int64_t* to_indices = <int64_t*>address(indices)
        with nogil:
            store_neighbors(&call.job, &self.index, others, k, to_distances, to_indices)
        call.check()
        return distances, indices


cdef class Source:
    """An estimator's neighbours: `Points` to search, or a C-ordered table of distances."""

    cdef Neighborhoods source
    cdef object held

    def __cinit__(self, held, method, int64_t n_queries, uint64_t seed):
        self.held = held
        self.source.method = METHODS.index(method)
        self.source.n_queries, self.source.seed = n_queries, seed
        if isinstance(held, Points):
            self.source.points = &(<Points>held).index.points
            self.source.n_rows = self.source.points.rows.n_rows
        else:
            self.source.stored = <const double*>address(held)
            self.source.n_rows, self.source.n_stored = held.shape

    @property
    def method(self):
        return METHODS[self.source.method]

    @property
    def n_distances(self):
        return self.source.n_distances

    def mle(self, int64_t k, int n_threads, progress=None):
        """Eq. 3 for each row, and the fields of an Estimate."""
        cdef Call call = Call(n_threads, progress)
        cdef Estimate estimate
        local = np.empty(self.source.n_rows)
        cdef double* to_local = <double*>address(local)
        with nogil:
            estimate_mle(&call.job, &self.source, k, to_local, &estimate)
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
