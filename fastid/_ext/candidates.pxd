from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from .frame cimport Rounding
from .job cimport Job
from .kernels cimport TILE, Lists
from .reducer cimport Reducer
from .rows cimport RowCache, Rows
from .tree cimport Tree


cdef struct Query:
    int64_t row
    double drift  # see Rounding
    double fuzz
    double sketched
    double floor  # taken off every key and limit
    double room  # within this distance nothing has been clamped
    float top  # at least k keys in the list are no larger
    # The nearest rows measured exactly so far.
    int32_t n_best
    double worst  # their largest squared distance once there are k, else infinite
    int32_t worst_row  # a row that is as far cannot displace one unless its number is lower


cdef struct Outside:
    # Confines a search to the rows whose label is neither negative nor `own`.
    const int32_t* labels  # for each position in `order`
    const int32_t* order  # the outermost tree's
    int32_t own
    double reach  # squared; a query that finds nothing nearer gives row -1


cdef struct Batch:
    Lists lists
    Query queries[TILE]
    const Rows* source  # where the queries' rows are
    const Tree* tree  # whose frame and positions the lists are in
    int64_t k
    int32_t step  # new candidates that a list takes before it is cut back
    int32_t crowd  # a list that cannot be cut to this is measured exactly
    double* best_squared  # [lane][k]
    int32_t* best_rows
    const double* bounds  # see Reducer
    const Outside* outside  # NULL, or else k is 1


cdef struct Ruler:
    # One thread's means of measuring exactly.
    RowCache cache
    double* query
    float* keys
    # Each has room for a list and k more.
    int32_t* rows
    double* squared
    uint64_t* spare
    int64_t n_measured


cdef int64_t lane_bytes(int64_t k) noexcept nogil
cdef int64_t lanes_for(int64_t k) noexcept nogil
cdef void lay_out_batch(Batch* batch, int64_t k, int64_t n_lanes, char* memory) noexcept nogil
cdef void start_ruler(Job* job, Ruler* ruler, const Rows* rows, int64_t k) noexcept nogil
cdef void start_queries(
    Batch* batch, const Rows* source, const int32_t* which, uint32_t lanes) noexcept nogil
cdef void enter_frame(
    Batch* batch, const Tree* tree, const Rounding* rounding, uint32_t lanes) noexcept nogil
cdef void cut_back(Batch* batch, Ruler* ruler, uint32_t lanes) noexcept nogil
cdef void settle(Batch* batch, Ruler* ruler, uint32_t lanes) noexcept nogil
cdef void deliver(Batch* batch, uint32_t lanes, Reducer reducer, int thread) noexcept nogil
