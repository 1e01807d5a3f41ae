# fastid for Cython: `from fastid.capi cimport fastid_mle`. include/fastid.h documents each name.
# What is released here never changes; functions and statuses may be added.

cdef extern from "<stdint.h>":
    ctypedef signed long int64_t
    ctypedef unsigned char uint8_t


cdef enum:
    FASTID_OK = 0
    FASTID_NOT_STARTED = 1
    FASTID_BAD_ARGUMENT = 2
    FASTID_BAD_K = 3
    FASTID_TOO_LARGE = 4
    FASTID_TOO_FEW_ROWS = 5
    FASTID_NOT_FINITE = 6
    FASTID_NO_DIMENSION = 7
    FASTID_RANGE_TOO_WIDE = 8
    FASTID_NO_MEMORY = 9
    FASTID_NO_ROOM = 10

ctypedef struct fastid_estimate:
    double dimension
    double standard_error
    double tied_share
    int64_t n_samples
    int64_t n_duplicates
    int64_t n_invalid

ctypedef struct fastid_index:
    char opaque  # only pointers to it are ever made

cdef const char* fastid_strerror(int status) noexcept nogil
cdef int fastid_mle(
    const double* x, int64_t n_samples, int64_t n_features, int64_t k,
    double* dimension) noexcept nogil
cdef int fastid_mle_local(
    const double* x, int64_t n_samples, int64_t n_features, int64_t k, int n_threads,
    fastid_estimate* estimate, double* local) noexcept nogil
cdef int fastid_mle_curve(
    const double* x, int64_t n_samples, int64_t n_features, int64_t k_max, int n_threads,
    double* inverse, double* direct) noexcept nogil
cdef int fastid_graph_length(
    const double* x, int64_t n_samples, int64_t n_features, int64_t k, double gamma, int n_threads,
    fastid_estimate* estimate) noexcept nogil
cdef int fastid_extract_patches(
    const double* images, int64_t n_images, int64_t height, int64_t width, const uint8_t* mask,
    int64_t size, int64_t stride, int n_threads, int64_t capacity, double* patches,
    uint8_t* centers, int64_t* n_patches) noexcept nogil
cdef int fastid_index_create(
    const double* x, int64_t n_samples, int64_t n_features, int n_threads,
    fastid_index** index) noexcept nogil
cdef int fastid_index_query(
    const fastid_index* index, const double* queries, int64_t n_queries, int64_t n_features,
    int64_t k, int n_threads, double* distances, int64_t* indices) noexcept nogil
cdef void fastid_index_free(fastid_index* index) noexcept nogil
