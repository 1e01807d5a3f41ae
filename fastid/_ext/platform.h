/* What Cython cannot say portably: OpenMP or its absence, and a few system calls. */
#ifndef FASTID_PLATFORM_H
#define FASTID_PLATFORM_H

#include <pthread.h>
#include <sys/mman.h>

#ifdef _OPENMP
#include <omp.h>
#define FASTID_OPENMP 1
#else
#define FASTID_OPENMP 0
#define omp_get_max_threads() 1
#define omp_get_num_procs() 1
#define omp_in_parallel() 0
#endif

/* GCC's thread pool does not survive fork, so it is dismissed first and restarts on
 * demand. Only the forking thread's pool is touched. LLVM's runtime needs no help. */
#if defined(_OPENMP) && !defined(__clang__)
static inline void fastid_dismiss_threads(void) { omp_pause_resource_all(omp_pause_soft); }
#define fastid_survive_fork() pthread_atfork(fastid_dismiss_threads, NULL, NULL)
#else
#define fastid_survive_fork() 0
#endif

/* A host may trap on NaN, or flush tiny values to zero. The core does neither, and raises flags
 * that are not the host's business. On x86 the whole of fenv costs ten times as much. */
#ifdef __x86_64__
#include <xmmintrin.h>
typedef unsigned fastid_float_state;
static inline fastid_float_state fastid_calm_floats(void) {
    unsigned state = _mm_getcsr();
    if ((state & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
    return state;
}
static inline void fastid_restore_floats(fastid_float_state state) {
    if (_mm_getcsr() != state) _mm_setcsr(state);
}
#else
#include <fenv.h>
typedef fenv_t fastid_float_state;
static inline fastid_float_state fastid_calm_floats(void) {
    fenv_t state;
    fegetenv(&state);
    fesetenv(FE_DFL_ENV);
    return state;
}
static inline void fastid_restore_floats(fastid_float_state state) { fesetenv(&state); }
#endif

#ifdef MADV_HUGEPAGE
#define fastid_prefer_huge_pages(start, size) madvise(start, size, MADV_HUGEPAGE)
#else
#define fastid_prefer_huge_pages(start, size) 0
#endif

#endif
