"""A job within someone else's program, whose threads and floating-point state it must respect."""

from .job cimport MOST_THREADS, calm_floats, end_job, in_parallel, restore_floats, start_job


cdef extern from * nogil:
    int __ATOMIC_ACQUIRE, __ATOMIC_RELEASE
    bint __atomic_test_and_set(char* flag, int order)
    void __atomic_clear(char* flag, int order)

# OpenMP cannot see a host's own threads, each of which would start a pool for all the cores.
cdef char cores_taken = 0


cdef void enter(Guest* guest, int n_threads) noexcept nogil:
    """`n_threads` of 0 asks for all the cores, unless another call has them."""
    guest.host_state = calm_floats()
    if n_threads != 1 and in_parallel():
        n_threads = 1
    guest.has_the_cores = n_threads == 0 and not __atomic_test_and_set(
        &cores_taken, __ATOMIC_ACQUIRE)
    start_job(&guest.job, 0 if guest.has_the_cores else max(1, min(n_threads, <int>MOST_THREADS)))


cdef void leave(Guest* guest) noexcept nogil:
    end_job(&guest.job)
    if guest.has_the_cores:
        __atomic_clear(&cores_taken, __ATOMIC_RELEASE)
    restore_floats(guest.host_state)
