#define TABLE fastid_baseline
#define NAME "baseline"
#define LANES 4
#define TARGET
#if defined(__x86_64__)
#define REGISTERS 16
#define USE_SSE2
#elif defined(__aarch64__)
#define REGISTERS 32
#define USE_NEON
#else
#define REGISTERS 16
#endif
#include "table.h"
