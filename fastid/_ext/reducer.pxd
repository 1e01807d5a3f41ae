from libc.stdint cimport int32_t, int64_t

# Takes one query's k nearest rows and their squared distances (at the rows' scale),
# in no order. It may overwrite them, and read OVERRUN entries past their end. A query
# from the searched set is its own nearest.
ctypedef void (*Reduce)(
    void* state, int thread, int64_t row, double* squared, int32_t* rows, int64_t k) noexcept nogil


cdef enum:
    COUNTER_SPACING = 16  # keeps threads' counters off each other's cache lines


cdef struct Reducer:
    Reduce reduce
    void* state
    int64_t k
    # If not NULL, two rising squared distances. In place of its neighbours, a query then gives
    # as `squared` the number of rows nearer than each, and k only sizes the candidate lists.
    const double* bounds
