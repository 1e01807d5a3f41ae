"""Counts the points from which Fisher's discriminant cannot separate each point."""

from libc.string cimport memset

from .job cimport allocate, run, size_job
from .kernels cimport TILE, ceil_div, simd


cdef enum:
    BLOCK = 96  # points whose products with a tile are held at once


cdef struct Count:
    const Cloud* cloud
    char* scratch
    double* counts


cdef int64_t cloud_scratch_bytes(int64_t n_axes, int64_t n_alphas) noexcept nogil:
    return 8 * TILE * (n_alphas + BLOCK + n_axes)


cdef void count_separable(
    const Cloud* cloud, const double* panel, int64_t n_lanes, int64_t first, int64_t end,
    double* ratios, int64_t* counts
) noexcept nogil:
    cdef int64_t size
    while first < end:
        size = min(end - first, <int64_t>BLOCK)
        memset(ratios, 0, 8 * TILE * size)
        simd.product(cloud.coordinates + first * cloud.stride, cloud.stride, 1, size, panel, TILE,
                     n_lanes, cloud.n_axes, ratios, TILE)
        simd.count_below(ratios, size, n_lanes, TILE, cloud.alphas, cloud.n_alphas, counts)
        first += size


cdef const int64_t* count_tile(
    const Cloud* cloud, int64_t tile, int64_t first, int64_t doubled, void* scratch
) noexcept nogil:
    """For the tile's points, as [alpha][lane], in `scratch`.

    Only points from `first` on are counted, and those from `doubled` on twice.
    """
    cdef int64_t* counts = <int64_t*>scratch
    cdef double* ratios = <double*>scratch + cloud.n_alphas * TILE
    cdef double* panel = ratios + BLOCK * TILE
    cdef int64_t i, lane, n = cloud.n_points
    cdef int64_t n_lanes = min(n - tile * TILE, <int64_t>TILE)
    cdef const double* point
    cdef double units[TILE]
    cdef int64_t totals[TILE]
    memset(panel, 0, 8 * TILE * cloud.n_axes)
    memset(units, 0, sizeof(units))
    memset(counts, 0, 8 * TILE * cloud.n_alphas)
    for lane in range(n_lanes):
        point = cloud.coordinates + (tile * TILE + lane) * cloud.stride
        for i in range(cloud.n_axes):
            panel[i * TILE + lane] = point[i]
    for i in range(cloud.n_axes):
        for lane in range(n_lanes):
            units[lane] += panel[i * TILE + lane] ** 2
    for lane in range(n_lanes):
        # A point is inseparable from itself, unless it is the origin.
        totals[lane] = 2 * n - doubled - first - (units[lane] != 0)
        units[lane] = 1 / units[lane] if units[lane] else 0
    for i in range(cloud.n_axes):
        for lane in range(n_lanes):
            panel[i * TILE + lane] *= units[lane]
    count_separable(cloud, panel, n_lanes, doubled, n, ratios, counts)
    for i in range(cloud.n_alphas * TILE if doubled < n else 0):
        counts[i] *= 2
    count_separable(cloud, panel, n_lanes, first, doubled, ratios, counts)
    for i in range(cloud.n_alphas):
        for lane in range(n_lanes):
            counts[i * TILE + lane] = totals[lane] - counts[i * TILE + lane]
    return counts


cdef void count_task(void* context, int64_t tile, int thread) noexcept nogil:
    cdef Count* count = <Count*>context
    cdef const Cloud* cloud = count.cloud
    cdef const int64_t* counts = count_tile(
        cloud, tile, 0, cloud.n_points,
        count.scratch + thread * cloud_scratch_bytes(cloud.n_axes, cloud.n_alphas))
    cdef int64_t i, lane, n = cloud.n_points
    for i in range(cloud.n_alphas):
        for lane in range(min(n - tile * TILE, <int64_t>TILE)):
            count.counts[i * n + tile * TILE + lane] = counts[i * TILE + lane]


cdef void count_inseparable(Job* job, const Cloud* cloud, double* counts) noexcept nogil:
    """Fills [alpha][point]."""
    cdef int64_t n = cloud.n_points
    size_job(job, n, 0, n // 32)
    cdef Count count = Count(
        cloud,
        <char*>allocate(job, job.n_threads * cloud_scratch_bytes(cloud.n_axes, cloud.n_alphas)),
        counts)
    job.progress_span = 1
    run(job, count_task, &count, ceil_div(n, TILE), n * n * (cloud.n_alphas + cloud.n_axes) / 16.0)
