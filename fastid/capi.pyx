"""The public compiled interface: checks of arguments, and statuses, around the core.

It must import neither NumPy nor any module that does: libfastid loads it without them.
"""

from libc.math cimport isfinite
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from ._ext cimport job as jobs
from ._ext.bootstrap cimport Resampling
from ._ext.curve cimport estimate_curve
from ._ext.graph cimport LARGEST_GAMMA, GraphEstimate, estimate_graph_length
from ._ext.growth cimport MOST_DIMENSION
from ._ext.guest cimport Guest, enter, leave
from ._ext.job cimport ARENA_BYTES, Job, allocate, end_job, require
from ._ext.kernels cimport TILE
from ._ext.mle cimport Estimate, estimate_mle
from ._ext.neighborhoods cimport Neighborhoods, search_of
from ._ext.patches cimport Patches, find_centres, gather_patches
from ._ext.points cimport Points, find_points
from ._ext.rows cimport MOST_COLUMNS, MOST_ROWS, Rows
from ._ext.store cimport Index, build_general_index, store_neighbors
from ._ext.subsamples cimport N_DEFAULT_SIZES, Graphs, fill_default_sizes
from ._ext.tree cimport AUTO


cdef struct Handle:
    Job owner  # of the memory
    Index index


cdef const char* fastid_strerror(int status) noexcept nogil:
    if status == FASTID_OK:
        return "success"
    if status == FASTID_NOT_STARTED:
        return "fastid could not start"
    if status == FASTID_BAD_ARGUMENT:
        return ("an argument is wrong: a pointer is null, an array is empty or has the wrong "
                "shape, or n_threads, gamma, a patch's size or its stride is out of range")
    if status == FASTID_BAD_K:
        return ("k is out of range: at least 3 for the MLE, and otherwise at least 1; for a query, "
                "at most the rows of the index")
    if status == FASTID_TOO_LARGE:
        return "the input is past the limit of 2,147,483,584 rows and 16,777,216 features"
    if status == FASTID_TOO_FEW_ROWS:
        return ("too few rows are finite and distinct: the MLE needs more than k, and the graph "
                "length 2 k + 2; look for a feature that is never finite, or lower k")
    if status == FASTID_NOT_FINITE:
        return "an index and its queries need finite values, but one is NaN or infinite"
    if status == FASTID_NO_DIMENSION:
        return "no dimension fits: the neighbours are tied or an outlier dominates; raise k"
    if status == FASTID_RANGE_TOO_WIDE:
        return "the values span too many orders of magnitude for a double to hold their distances"
    if status == FASTID_NO_MEMORY:
        return "there is not enough memory; use fewer rows or a smaller k"
    if status == FASTID_NO_ROOM:
        return "there are more patches than `capacity`; n_patches has their number"
    return "not a status of fastid's"


cdef int finish(Guest* guest, int status) noexcept nogil:
    """A failure in the core comes first, since it makes later checks meaningless."""
    if guest.job.status == jobs.NO_MEMORY:
        status = FASTID_NO_MEMORY
    elif guest.job.status == jobs.NOT_FINITE:
        status = FASTID_NOT_FINITE
    elif guest.job.status:
        status = FASTID_RANGE_TOO_WIDE
    leave(guest)
    return status


cdef int check_rows(
    const double* x, int64_t n_samples, int64_t n_features, int n_threads, const void* output
) noexcept nogil:
    if x == NULL or output == NULL or n_samples < 1 or n_features < 1 or n_threads < 0:
        return FASTID_BAD_ARGUMENT
    return FASTID_TOO_LARGE if n_samples > MOST_ROWS or n_features > MOST_COLUMNS else FASTID_OK


cdef inline Rows plain_rows(const double* x, int64_t n_samples, int64_t n_features) noexcept nogil:
    return Rows(<const char*>x, n_samples, n_features, n_samples, 0, 8 * n_features, 8, b"f", 8,
                False, 1)


cdef bint has_rows(Job* job, Points* points, Rows rows, int64_t more_than) noexcept nogil:
    find_points(job, points, &rows, NULL)
    return not job.status and points.n_distinct > more_than


cdef fastid_estimate summarise(
    const Points* points, double dimension, double error, double tied_share
) noexcept nogil:
    return fastid_estimate(
        dimension, error, tied_share, points.n_distinct,
        points.rows.n_rows - points.n_distinct - points.n_invalid, points.n_invalid)


cdef int fastid_mle(
    const double* x, int64_t n_samples, int64_t n_features, int64_t k, double* dimension
) noexcept nogil:
    cdef fastid_estimate estimate
    if dimension == NULL:
        return FASTID_BAD_ARGUMENT
    cdef int status = fastid_mle_local(x, n_samples, n_features, k, 0, &estimate, NULL)
    if not status:
        dimension[0] = estimate.dimension
    return status


cdef int fastid_mle_local(
    const double* x, int64_t n_samples, int64_t n_features, int64_t k, int n_threads,
    fastid_estimate* estimate, double* local
) noexcept nogil:
    cdef Guest guest
    cdef Points points
    cdef Estimate found
    cdef int status = check_rows(x, n_samples, n_features, n_threads, estimate)
    if status or k < 3:
        return status if status else FASTID_BAD_K
    enter(&guest, n_threads)
    if not has_rows(&guest.job, &points, plain_rows(x, n_samples, n_features), k):
        return finish(&guest, FASTID_TOO_FEW_ROWS)
    cdef Neighborhoods source = search_of(&points)
    if local == NULL:
        local = <double*>allocate(&guest.job, 8 * n_samples)
    estimate_mle(&guest.job, &source, k, True, local, &found)
    if guest.job.status or not isfinite(found.inverse):
        return finish(&guest, FASTID_NO_DIMENSION)
    estimate[0] = summarise(&points, found.inverse, found.inverse_error, found.tied_share)
    return finish(&guest, FASTID_OK)


cdef int fastid_mle_curve(
    const double* x, int64_t n_samples, int64_t n_features, int64_t k_max, int n_threads,
    double* inverse, double* direct
) noexcept nogil:
    cdef Guest guest
    cdef Points points
    cdef int status = check_rows(x, n_samples, n_features, n_threads, inverse)
    if status or k_max < 3:
        return status if status else FASTID_BAD_K
    enter(&guest, n_threads)
    if not has_rows(&guest.job, &points, plain_rows(x, n_samples, n_features), k_max):
        return finish(&guest, FASTID_TOO_FEW_ROWS)
    cdef Neighborhoods source = search_of(&points)
    if direct == NULL:
        direct = <double*>allocate(&guest.job, 8 * k_max)
    estimate_curve(&guest.job, &source, k_max, inverse, direct)
    # If the neighbours tie up to k_max, they do at every k.
    if guest.job.status or not isfinite(inverse[k_max - 3]):
        return finish(&guest, FASTID_NO_DIMENSION)
    return finish(&guest, FASTID_OK)


cdef int fastid_graph_length(
    const double* x, int64_t n_samples, int64_t n_features, int64_t k, double gamma, int n_threads,
    fastid_estimate* estimate
) noexcept nogil:
    cdef Guest guest
    cdef Points points
    cdef GraphEstimate found
    cdef int64_t sizes[N_DEFAULT_SIZES]
    cdef double lengths[N_DEFAULT_SIZES]
    cdef int status = check_rows(x, n_samples, n_features, n_threads, estimate)
    if status or k < 1:
        return status if status else FASTID_BAD_K
    enter(&guest, n_threads)
    if not 0 < gamma <= <double>LARGEST_GAMMA:
        return finish(&guest, FASTID_BAD_ARGUMENT)
    if not has_rows(
            &guest.job, &points, plain_rows(x, n_samples, n_features), 2 * min(k, n_samples) + 1):
        return finish(&guest, FASTID_TOO_FEW_ROWS)
    cdef Neighborhoods source = search_of(&points)
    cdef Graphs graphs = Graphs(points.n_distinct, k, gamma, &sizes[0], N_DEFAULT_SIZES)
    fill_default_sizes(points.n_distinct, sizes)
    estimate_graph_length(&guest.job, &source, &graphs, Resampling(0, 1, 0), lengths, &found)
    if guest.job.status or found.dimension >= <double>MOST_DIMENSION:
        return finish(&guest, FASTID_NO_DIMENSION)
    estimate[0] = summarise(&points, found.dimension, found.stderr, found.tied_share)
    return finish(&guest, FASTID_OK)


cdef int fastid_extract_patches(
    const double* images, int64_t n_images, int64_t height, int64_t width, const uint8_t* mask,
    int64_t size, int64_t stride, int n_threads, int64_t capacity, double* patches,
    uint8_t* centers, int64_t* n_patches
) noexcept nogil:
    cdef Guest guest
    cdef int64_t i
    if (images == NULL or n_patches == NULL or n_images < 1 or n_threads < 0 or stride < 1
            or not 1 <= size <= min(height, width) or size % 2 == 0):
        return FASTID_BAD_ARGUMENT
    enter(&guest, n_threads)
    if not require(&guest.job, 8.0 * n_images + <double>height * width):
        return finish(&guest, FASTID_NO_MEMORY)
    cdef Patches found = Patches(
        <const void**>allocate(&guest.job, n_images * sizeof(void*)), n_images, False, height,
        width, mask, size, stride, centers, NULL)
    if centers == NULL:
        found.centres = <uint8_t*>allocate(&guest.job, height * width)
    for i in range(0 if guest.job.status else n_images):
        found.images[i] = images + i * height * width
    n_patches[0] = find_centres(&guest.job, &found)
    if patches == NULL or guest.job.status:
        return finish(&guest, FASTID_OK)
    if n_patches[0] > capacity:
        return finish(&guest, FASTID_NO_ROOM)
    gather_patches(&guest.job, &found, patches)
    return finish(&guest, FASTID_OK)


cdef int fill_handle(Job* job, Handle* handle, Rows rows) noexcept nogil:
    cdef int64_t size = 8 * rows.n_rows * rows.n_columns
    cdef void* copy = allocate(job, size)
    if job.status:
        return FASTID_NO_MEMORY
    rows.data = <const char*>memcpy(copy, rows.data, size)
    if not has_rows(job, &handle.index.points, rows, 0) or handle.index.points.n_invalid:
        return FASTID_NOT_FINITE
    build_general_index(job, &handle.index, AUTO)
    if not job.status:
        handle.owner, job.blocks = job[0], NULL
    return FASTID_OK


cdef int fastid_index_create(
    const double* x, int64_t n_samples, int64_t n_features, int n_threads, fastid_index** index
) noexcept nogil:
    cdef Guest guest
    cdef int status = check_rows(x, n_samples, n_features, n_threads, index)
    if index != NULL:
        index[0] = NULL
    if status:
        return status
    cdef Handle* handle = <Handle*>malloc(sizeof(Handle))
    if handle == NULL:
        return FASTID_NO_MEMORY
    enter(&guest, n_threads)
    status = finish(&guest, fill_handle(&guest.job, handle, plain_rows(x, n_samples, n_features)))
    if status:
        free(handle)
    else:
        index[0] = <fastid_index*>handle
    return status


cdef int fastid_index_query(
    const fastid_index* index, const double* queries, int64_t n_queries, int64_t n_features,
    int64_t k, int n_threads, double* distances, int64_t* indices
) noexcept nogil:
    cdef Guest guest
    cdef char arena[ARENA_BYTES]
    if index == NULL or n_threads < 0:
        return FASTID_BAD_ARGUMENT
    cdef const Index* searched = &(<const Handle*>index).index
    if not 1 <= k <= searched.points.rows.n_rows:
        return FASTID_BAD_K
    if n_features != searched.points.rows.n_columns or (n_queries and indices == NULL):
        return FASTID_BAD_ARGUMENT
    cdef int status = check_rows(queries, n_queries, n_features, n_threads, distances)
    if status:
        return status if n_queries else FASTID_OK
    cdef Rows rows = plain_rows(queries, n_queries, n_features)
    enter(&guest, 1 if n_queries <= TILE else n_threads)
    guest.job.arena = arena
    store_neighbors(&guest.job, searched, &rows, k, distances, indices)
    return finish(&guest, FASTID_OK)


cdef void fastid_index_free(fastid_index* index) noexcept nogil:
    if index != NULL:
        end_job(&(<Handle*>index).owner)
        free(index)
