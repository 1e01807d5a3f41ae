from libc.stdint cimport int64_t


cdef extern from "platform.h" nogil:
    ctypedef struct FloatState "fastid_float_state":
        pass
    FloatState calm_floats "fastid_calm_floats"()
    void restore_floats "fastid_restore_floats"(FloatState state)


cdef enum:
    MOST_THREADS = 1024
    ARENA_BYTES = 40 << 10  # enough for a few queries

cdef enum Status:
    OK
    NO_MEMORY
    INTERRUPTED
    NOT_FINITE
    RANGE_TOO_WIDE  # a squared distance overflows or underflows at any common scale
    NOT_DISTANCES  # a matrix is not symmetric, or has a negative entry or a diagonal
    TOO_SHALLOW  # a search that was handed in has too few neighbours


# Told the share of the work done; returns true to stop the job.
ctypedef bint (*Watcher)(void* context, double progress) noexcept nogil
ctypedef void (*Task)(void* context, int64_t index, int thread) noexcept nogil


cdef struct Block:
    # The header of an allocation.
    Block* previous
    Block* next
    int64_t size


cdef struct Job:
    int most_threads
    int n_threads  # see size_job
    bint in_pool  # other processes probably want the same cores
    Status status
    Block* blocks  # everything allocated and not yet released
    char* arena  # NULL, or ARENA_BYTES of the caller's that serve before malloc does
    int64_t arena_used
    int64_t bytes_held
    double bytes_wanted  # what the job needed when it ran out
    Watcher watcher
    void* watcher_context
    double next_watch  # 0 until the clock is first read
    double progress
    double progress_end  # where a search should leave it, if more work follows
    double progress_span  # the share of the work that the next `run` stands for


cdef struct Inner:
    # A job within a task, for work that must allocate.
    Job job
    Job* outer
    int thread


cdef bint in_parallel() noexcept nogil
cdef void start_inner(Inner* inner, Job* outer, int thread) noexcept nogil
cdef void end_inner(Inner* inner) noexcept nogil
cdef void start_job(Job* job, int n_threads) noexcept nogil
cdef void size_job(Job* job, int64_t n_rows, int64_t n_columns, int64_t k) noexcept nogil
cdef void end_job(Job* job) noexcept nogil
cdef bint require(Job* job, double size) noexcept nogil
cdef void* allocate(Job* job, int64_t size) noexcept nogil
cdef void* allocate_zeros(Job* job, int64_t size) noexcept nogil
cdef void release(Job* job, void* memory) noexcept nogil
cdef void release_since(Job* job, const void* mark) noexcept nogil
cdef void fail(Job* job, Status status) noexcept nogil
cdef bint stopped(Job* job, int thread) noexcept nogil
cdef int threads_for(const Job* job, double cycles) noexcept nogil
cdef void run(Job* job, Task task, void* context, int64_t n_tasks, double cycles) noexcept nogil
