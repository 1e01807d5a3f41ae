from .job cimport FloatState, Job


cdef struct Guest:
    Job job
    FloatState host_state
    bint has_the_cores


cdef void enter(Guest* guest, int n_threads) noexcept nogil
cdef void leave(Guest* guest) noexcept nogil
