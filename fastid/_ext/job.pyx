"""A job: the threads, memory and status of one call.

Memory belongs to the job and `end_job` frees it, so code that finds the status
set just returns. Only the calling thread allocates; a task that must starts an Inner job.
"""

from cython.parallel cimport prange, threadid
from libc.math cimport ceil
from libc.stdint cimport uintptr_t
from libc.stdio cimport FILE, fclose, fopen, fscanf
from libc.stdlib cimport free, getenv
from libc.string cimport memset
from posix.stdlib cimport posix_memalign
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec


cdef extern from "platform.h" nogil:
    bint FASTID_OPENMP
    int omp_get_max_threads()
    int omp_get_num_procs()
    bint omp_in_parallel()
    int fastid_survive_fork()
    int fastid_prefer_huge_pages(void* start, size_t size)


cdef extern from "<unistd.h>" nogil:
    long sysconf(int name)
    int _SC_PAGESIZE, _SC_PHYS_PAGES


cdef enum:
    CACHE_LINE = 64
    HUGE_PAGE = 2 << 20
    SMALL_JOB = 4_000_000  # cycles
    SMALL_JOB_IN_POOL = 200_000_000
    CYCLES_PER_THREAD = 50_000  # less work than this does not repay a barrier

cdef double WATCH_PERIOD = 0.1


cdef double read_number(const char* path, const char* pattern) noexcept nogil:
    cdef double number = 0
    cdef FILE* file = fopen(path, "r")
    if file != NULL:
        if fscanf(file, pattern, &number) != 1:
            number = 0
        fclose(file)
    return number


cdef int read_cpu_quota() noexcept nogil:
    """The processors that a container may keep busy, or 0 if there is no limit."""
    cdef double quota = read_number("/sys/fs/cgroup/cpu.max", "%lf")
    cdef double period = read_number("/sys/fs/cgroup/cpu.max", "%*s %lf")
    if period == 0:
        quota = read_number("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "%lf")
        period = read_number("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "%lf")
    return <int>ceil(quota / period) if quota > 0 and period > 0 else 0


cdef double read_memory_limit() noexcept nogil:
    """The machine's memory, or a container's share of it."""
    cdef double machine = <double>sysconf(_SC_PAGESIZE) * sysconf(_SC_PHYS_PAGES)
    cdef double share = max(read_number("/sys/fs/cgroup/memory.max", "%lf"),
                            read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes", "%lf"))
    return share if 0 < share < machine else machine


cdef double memory_limit = read_memory_limit()
cdef int cpu_quota = read_cpu_quota()
fastid_survive_fork()
has_openmp = FASTID_OPENMP


cdef bint in_parallel() noexcept nogil:
    return omp_in_parallel()


cpdef int default_threads() noexcept nogil:
    """Read on every call, so that threadpoolctl and a change of affinity take effect."""
    if omp_in_parallel():
        return 1
    cdef int n_threads = omp_get_max_threads()
    if n_threads > 1 and getenv("OMP_NUM_THREADS") == NULL:
        n_threads = min(n_threads, omp_get_num_procs())
        if cpu_quota:
            n_threads = min(n_threads, cpu_quota)
    return n_threads


cdef double seconds() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    return now.tv_sec + 1e-9 * now.tv_nsec


cdef void start_job(Job* job, int n_threads) noexcept nogil:
    """`n_threads` of 0 asks for the default."""
    memset(job, 0, sizeof(Job))
    job.most_threads = n_threads if n_threads > 0 and FASTID_OPENMP else default_threads()
    job.n_threads = job.most_threads
    job.progress_end = 1


cdef void size_job(Job* job, int64_t n_rows, int64_t n_columns, int64_t k) noexcept nogil:
    """Keeps a small search on one thread. Call it before sizing anything by n_threads.

    When cores are shared, a thread can wait for another far longer than the work takes.
    """
    cdef double cycles = n_rows * (2000.0 + 60 * k + n_columns * (10 + k / 2.0))
    cdef double small = SMALL_JOB_IN_POOL if job.in_pool else SMALL_JOB
    job.n_threads = job.most_threads if cycles > small else 1


cdef void end_job(Job* job) noexcept nogil:
    release_since(job, NULL)


cdef bint watch_outer(void* context, double progress) noexcept nogil:
    return stopped((<Inner*>context).outer, (<Inner*>context).thread)


cdef void start_inner(Inner* inner, Job* outer, int thread) noexcept nogil:
    start_job(&inner.job, 1 if omp_in_parallel() else outer.n_threads)
    inner.outer, inner.thread = outer, thread
    inner.job.watcher, inner.job.watcher_context = watch_outer, inner


cdef void end_inner(Inner* inner) noexcept nogil:
    if inner.job.status:
        inner.outer.bytes_wanted = inner.outer.bytes_held + inner.job.bytes_wanted
        fail(inner.outer, inner.job.status)
    end_job(&inner.job)


cdef bint require(Job* job, double size) noexcept nogil:
    """Fails the job if it cannot fit: the system would promise the memory, then kill us."""
    if not job.status:
        job.bytes_wanted = job.bytes_held + size
        if 0 < memory_limit < job.bytes_wanted:
            fail(job, NO_MEMORY)
    return not job.status


cdef inline Block* take_from_arena(Job* job, int64_t size) noexcept nogil:
    cdef uintptr_t next_free = <uintptr_t>job.arena + job.arena_used
    cdef int64_t start = job.arena_used + (-next_free & (CACHE_LINE - 1))
    if job.arena == NULL or start + size > ARENA_BYTES:
        return NULL
    job.arena_used = start + size
    return <Block*>(job.arena + start)


cdef void* allocate(Job* job, int64_t size) noexcept nogil:
    """Aligned memory, or NULL once the job has failed."""
    if not require(job, size):
        return NULL
    cdef Block* block = take_from_arena(job, CACHE_LINE + size)
    if block == NULL and posix_memalign(
            <void**>&block, HUGE_PAGE if size >= HUGE_PAGE else CACHE_LINE, CACHE_LINE + size):
        fail(job, NO_MEMORY)
        return NULL
    if size >= HUGE_PAGE:
        fastid_prefer_huge_pages(block, size)
    block[0] = Block(previous=NULL, next=job.blocks, size=size)
    if job.blocks != NULL:
        job.blocks.previous = block
    job.blocks = block
    job.bytes_held += size
    return <char*>block + CACHE_LINE


cdef void* allocate_zeros(Job* job, int64_t size) noexcept nogil:
    cdef void* memory = allocate(job, size)
    if memory != NULL:
        memset(memory, 0, size)
    return memory


cdef void release(Job* job, void* memory) noexcept nogil:
    if memory == NULL:
        return
    cdef Block* block = <Block*>(<char*>memory - CACHE_LINE)
    if block.previous == NULL:
        job.blocks = block.next
    else:
        block.previous.next = block.next
    if block.next != NULL:
        block.next.previous = block.previous
    job.bytes_held -= block.size
    if <uintptr_t>block - <uintptr_t>job.arena >= ARENA_BYTES:
        free(block)


cdef void release_since(Job* job, const void* mark) noexcept nogil:
    """Releases all that was allocated since `job.blocks` was `mark`."""
    while job.blocks != mark:
        release(job, <char*>job.blocks + CACHE_LINE)


cdef void fail(Job* job, Status status) noexcept nogil:
    if job.status == OK:
        job.status = status


cdef bint stopped(Job* job, int thread) noexcept nogil:
    """Whether to give up. On the calling thread (0) it also gives the watcher a turn."""
    if thread == 0 and job.watcher != NULL and not job.status and seconds() > job.next_watch:
        if job.next_watch and job.watcher(job.watcher_context, job.progress):
            fail(job, INTERRUPTED)
        job.next_watch = seconds() + WATCH_PERIOD
    return job.status != OK


cdef int threads_for(const Job* job, double cycles) noexcept nogil:
    return <int>max(1.0, min(<double>job.n_threads, cycles / <double>CYCLES_PER_THREAD))


cdef void run(Job* job, Task task, void* context, int64_t n_tasks, double cycles) noexcept nogil:
    """Runs the tasks in any order. `cycles` is a rough total cost."""
    cdef int n_threads = <int>min(<int64_t>threads_for(job, cycles), n_tasks)
    cdef double start = job.progress, step = job.progress_span / max(n_tasks, 1)
    cdef int64_t index
    if n_threads <= 1:
        for index in range(n_tasks):
            run_one(job, task, context, index, 0, start + index * step)
    else:
        for index in prange(n_tasks, schedule="dynamic", num_threads=n_threads):
            run_on_pool(job, task, context, index, threadid(), start + index * step)
    job.progress = start + job.progress_span
    job.progress_span = 0


cdef inline void run_one(
    Job* job, Task task, void* context, int64_t index, int thread, double progress
) noexcept nogil:
    if thread == 0:
        job.progress = progress
    if not stopped(job, thread):
        task(context, index, thread)


cdef void run_on_pool(
    Job* job, Task task, void* context, int64_t index, int thread, double progress
) noexcept nogil:
    """The pool's threads may be a host program's too, with its floating-point traps."""
    cdef FloatState state = calm_floats()
    run_one(job, task, context, index, thread, progress)
    restore_floats(state)
