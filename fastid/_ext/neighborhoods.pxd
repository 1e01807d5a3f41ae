from libc.stdint cimport int32_t, int64_t, uint64_t

from .job cimport Job
from .points cimport Points
from .reducer cimport Reducer
from .tree cimport Method
from .walkers cimport Work


cdef struct Neighborhoods:
    # Where an estimator gets its neighbours: `stored`, or else from a search of `points`.
    const Points* points  # beside `stored`, NULL or the same rows
    Method method  # on return, the one used
    const double* stored  # [n_rows][n_stored] sorted distances, without the row itself
    const int32_t* stored_rows  # whose distances they are; NULL if no estimator asks
    double stored_scale  # stands in for the rows' scale
    int64_t n_stored
    int64_t n_rows
    int64_t n_queries  # fewer than the distinct rows: a random sample of them
    uint64_t seed
    Work work  # on return


cdef Neighborhoods search_of(const Points* points) noexcept nogil
cdef int64_t count_distinct(const Neighborhoods* source) noexcept nogil
cdef void size_for(Job* job, const Neighborhoods* source, int64_t k) noexcept nogil
cdef void reduce_neighborhoods(
    Job* job, Neighborhoods* source, Reducer reducer, int32_t* order=*) noexcept nogil
