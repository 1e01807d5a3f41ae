"""Eigenvalues and leading eigenvectors of small positive semidefinite matrices.

A vector's worth of matrices are solved side by side. LAPACK, given one at a time, spends most
of its time waiting for divisions and roots. Values are right to a few roundings of the trace.
"""

from libc.string cimport memcpy, memset

from .job cimport allocate, allocate_zeros
from .kernels cimport scramble, simd
from .sorting cimport sort, sort_scratch_bytes


cdef enum:
    MOST_SWEEPS = 60  # for one value, which seldom takes more than four


cdef void start_eigen(Job* job, Eigen* eigen, int64_t order, bint with_vectors) noexcept nogil:
    cdef int64_t size = 8 * order * simd.n_doubles
    eigen[0] = Eigen(
        order, simd.n_doubles, <double*>allocate(job, size * (order + 1) // 2),
        <double*>allocate(job, size), <double*>allocate_zeros(job, size),
        <double*>allocate(job, 2 * size), <double*>allocate(job, size),
        <double*>allocate(job, size * order * with_vectors),
        allocate(job, sort_scratch_bytes(order)))


cdef double load_matrix(
    Eigen* eigen, int64_t lane, const double* lower, int64_t stride
) noexcept nogil:
    """Returns the trace, by which the matrix is divided."""
    cdef int64_t i, j, n_lanes = eigen.n_lanes
    cdef double* entry = eigen.matrix + lane
    cdef double trace = 0
    for i in range(eigen.order):
        trace += lower[i * stride + i]
    cdef double unit = 1 / trace if trace > 0 else 0
    for i in range(eigen.order):
        for j in range(i + 1):
            entry[0] = lower[i * stride + j] * unit
            entry += n_lanes
    return trace


cdef void make_tridiagonal(Eigen* eigen) noexcept nogil:
    cdef int64_t row, n_lanes = eigen.n_lanes
    for row in reversed(range(eigen.order)):
        memcpy(eigen.diagonal + row * n_lanes, eigen.matrix + row * (row + 3) // 2 * n_lanes,
               8 * n_lanes)
        if row:
            simd.reflect(eigen.matrix, row, eigen.couplings + (row - 1) * n_lanes, eigen.work)


cdef void find_values(Eigen* eigen, int64_t n_loaded) noexcept nogil:
    cdef int64_t i, lane, n_sweeps, order = eigen.order, n_lanes = eigen.n_lanes
    cdef double* squares = eigen.work + order * n_lanes
    cdef double* values
    # What a solved matrix leaves behind is not a matrix.
    for i in range(order * (order + 1) // 2 if n_loaded < n_lanes else 0):
        memset(eigen.matrix + i * n_lanes + n_loaded, 0, 8 * (n_lanes - n_loaded))
    make_tridiagonal(eigen)
    for i in range(order * n_lanes):
        eigen.work[i], squares[i] = eigen.diagonal[i], eigen.couplings[i] ** 2
    for i in range(order - 1):
        n_sweeps = 0
        while n_sweeps < MOST_SWEEPS and simd.sweep(
                eigen.work + i * n_lanes, squares + i * n_lanes, order - i):
            n_sweeps += 1
    for lane in range(n_lanes):
        values = eigen.values + lane * order
        for i in range(order):
            values[i] = max(0.0, eigen.work[i * n_lanes + lane])
        sort(values, NULL, order, eigen.sort_scratch)
        for i in range(order // 2):
            values[i], values[order - 1 - i] = values[order - 1 - i], values[i]


cdef void find_vectors(Eigen* eigen, int64_t n_vectors) noexcept nogil:
    """Those of the largest values, once these are found."""
    cdef double values[MOST_LANES]
    cdef double guess
    cdef int64_t index, i, lane, order = eigen.order, n_lanes = eigen.n_lanes
    for index in range(n_vectors):
        for i in range(index * order, (index + 1) * order):
            guess = <int64_t>scramble(i) * 2.0 ** -63
            for lane in range(n_lanes):
                eigen.vectors[i * n_lanes + lane] = guess
        for lane in range(n_lanes):
            values[lane] = eigen.values[lane * order + index]
        simd.converge(
            eigen.diagonal, eigen.couplings, order, values, eigen.vectors, index, eigen.work)
    for i in range(1, order):
        simd.reflect_back(eigen.matrix, i, eigen.vectors, n_vectors, order)
