"""Calls, searches and patches as Python sees them. Arguments are checked by the callers."""

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from . cimport job as jobs
from .job cimport ARENA_BYTES, allocate, end_job, fail, require, start_job
from .kernels cimport TILE
from .matrix cimport find_matrix_points
from .patches cimport Patches, find_centres, gather_patches
from .points cimport find_points, keep_only, list_distinct
from .rows cimport MOST_COLUMNS, MOST_ROWS
from .store cimport build_general_index, build_index, store_neighbors
from .tree cimport Method

import sys

import numpy as np

METHODS = ("auto", "kd_tree", "ball_tree", "brute")
LIMITS = MOST_ROWS, MOST_COLUMNS, jobs.MOST_THREADS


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

    def __cinit__(self, int n_threads, progress=None):
        start_job(&self.job, n_threads)
        self.job.watcher, self.job.watcher_context = watch, <void*>self
        self.progress = progress
        multiprocessing = None if n_threads else sys.modules.get("multiprocessing")
        if multiprocessing is not None:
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
        if self.job.status == jobs.NOT_DISTANCES:
            raise ValueError(
                "these are not distances, which are symmetric, never negative, and 0 from a row "
                "to itself; put rows and columns in one order, and convert any similarities")
        if self.job.status == jobs.TOO_SHALLOW:
            raise ValueError(
                "the search has too few neighbours for these subsamples; search with a larger k, "
                "or pass the samples themselves")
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


cdef void call_metric(
    Job* job, void* metric, int64_t row, const int32_t* which, int64_t n, double* out
) noexcept with gil:
    cdef const double[::1] distances
    try:
        distances = (<object>metric)(row, slice(None) if which == NULL else <int32_t[:n]>which)
        memcpy(out, &distances[0], 8 * n)
    except BaseException as error:
        (<Call>job.watcher_context).interruption = error
        fail(job, jobs.INTERRUPTED)
        memset(out, 0, 8 * n)


cdef class Points:
    """The valid, distinct rows of an array, and then perhaps an index of them."""

    @staticmethod
    def of_coordinates(array, masked, int n_threads):
        cdef Points self = Points()
        cdef Rows rows = describe(array)
        cdef const uint8_t* flags = NULL if masked is None else <uint8_t*>address(masked)
        self.array, self.owner = array, Call(n_threads)
        with nogil:
            find_points(&self.owner.job, &self.index.points, &rows, flags)
        self.owner.check()
        return self

    @staticmethod
    def of_distances(matrix, metric, bint with_repeats, int n_threads):
        """If `metric(row, others)` gives the distances, only the matrix's shape counts."""
        cdef Points self = Points()
        self.array, self.metric, self.owner = matrix, metric, Call(n_threads)
        self.index.points.rows = describe(matrix[None])
        if metric is not None:
            self.index.points.metric, self.index.points.metric_context = call_metric, <void*>metric
        with nogil:
            find_matrix_points(&self.owner.job, &self.index.points, with_repeats)
        self.owner.check()
        return self

    def subset(self, const int32_t[::1] which):
        """Some of the distinct rows, with all the others invalid."""
        cdef Points part = Points()
        part.array, part.owner, part.index.points = self, Call(1), self.index.points
        keep_only(&part.owner.job, &part.index.points, &which[0], len(which))
        part.owner.check()
        return part

    @property
    def are_distances(self):
        return self.index.points.are_distances

    @property
    def n_distinct(self):
        return self.index.points.n_distinct

    @property
    def digest(self):
        return self.index.points.digest

    @property
    def n_invalid(self):
        return self.index.points.n_invalid

    def twins(self):
        """For each row, the first that is equal to it, or -1 if it is invalid."""
        return np.array(<int32_t[:self.index.points.rows.n_rows]>self.index.points.twins)

    def distinct_rows(self):
        cdef Call call = Call(1)
        cdef int32_t* distinct = list_distinct(&call.job, &self.index.points)
        call.check()
        return np.array(<int32_t[:self.n_distinct]>distinct)

    def build_index(self, method, int64_t k=0):
        """Builds for k neighbours of its own rows, or with 0 for any use. Returns the method."""
        cdef Method code = METHODS.index(method)
        with nogil:
            if k:
                build_index(&self.owner.job, &self.index, code, k, self.index.points.n_distinct)
            else:
                build_general_index(&self.owner.job, &self.index, code)
        self.owner.check()
        return METHODS[self.index.tree.method]

    def neighbors(self, queries, int64_t k, int n_threads, progress=None):
        """Distances and indices for each query, or with None for each indexed row."""
        cdef Rows rows = self.index.points.rows if queries is None else describe(queries)
        cdef Call call = Call(1 if rows.n_rows <= TILE else n_threads, progress)
        cdef const Rows* others = NULL if queries is None else &rows
        require(&call.job, 16.0 * rows.n_rows * k)
        call.check()
        distances = np.empty((rows.n_rows, k))
        indices = np.empty((rows.n_rows, k), np.int64)
        cdef double* to_distances = <double*>address(distances)
        cdef int64_t* to_indices = <int64_t*>address(indices)
        cdef char arena[ARENA_BYTES]
        with nogil:
            call.job.arena = arena
            store_neighbors(&call.job, &self.index, others, k, to_distances, to_indices)
            end_job(&call.job)
        call.check()
        return distances, indices


def patches(images, mask, int64_t size, int64_t stride, int n_threads):
    """The patches of C-ordered images of one shape and float type, and flags of their centres."""
    cdef Call call = Call(n_threads)
    cdef Patches found
    cdef int64_t i, count
    centres = np.empty(images[0].shape, bool)
    found.height, found.width = centres.shape
    found.n_images, found.single = len(images), images[0].itemsize == 4
    found.mask = NULL if mask is None else <uint8_t*>address(mask)
    found.size, found.stride, found.centres = size, stride, <uint8_t*>address(centres)
    found.images = <const void**>allocate(&call.job, found.n_images * sizeof(void*))
    call.check()
    for i in range(found.n_images):
        found.images[i] = address(images[i])
    with nogil:
        count = find_centres(&call.job, &found)
    call.check()
    require_memory(<double>count * found.n_images * size * size * images[0].itemsize)
    rows = np.empty((count, found.n_images * size * size), images[0].dtype)
    cdef void* to_rows = address(rows)
    with nogil:
        gather_patches(&call.job, &found, to_rows)
    call.check()
    return rows, centres
