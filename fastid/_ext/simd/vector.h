/* The few operations that differ between instruction sets.
 *
 * The includer defines LANES (floats in a vector), REGISTERS, TARGET and at most
 * one of USE_AVX512 (perhaps with USE_VNNI), USE_AVX2, USE_SSE2 and USE_NEON. The build
 * turns contraction off, so a multiply-add is fused only where multiply_add says so.
 */
#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels.h"

#if defined(USE_AVX512) || defined(USE_AVX2) || defined(USE_SSE2)
#include <immintrin.h>
#elif defined(USE_NEON)
#include <arm_neon.h>
#endif

#define INLINE static inline __attribute__((always_inline)) TARGET
#define KERNEL static TARGET
#define UNROLL _Pragma("GCC unroll 16")
#define TILE FASTID_TILE
#define ACROSS (TILE / LANES) /* float vectors across a tile */
#define DOUBLES (LANES / 2)

/* Only their elements need be aligned, so a pointer cast is an unaligned load. */
typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef double doubles __attribute__((vector_size(4 * LANES), aligned(8), may_alias));
typedef uint64_t words __attribute__((vector_size(4 * LANES), aligned(8), may_alias));
typedef int32_t word __attribute__((may_alias));

#define FLOATS(pointer) (*(floats *)(pointer))
#define INTS(pointer) (*(ints *)(pointer))
#define WIDE(pointer) (*(doubles *)(pointer))

static const int32_t lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

INLINE floats splat(float x) { return x - (floats){0}; }
INLINE doubles splat_wide(double x) { return x - (doubles){0}; }
INLINE doubles where(words mask, doubles a, doubles b) {
    return (doubles)((mask & (words)a) | (~mask & (words)b));
}
INLINE doubles magnitude(doubles x) { return (doubles)((words)x << 1 >> 1); }

#if defined(USE_AVX512)
#define multiply_add _mm512_fmadd_ps
#define multiply_add_wide _mm512_fmadd_pd
#define multiply_subtract _mm512_fnmadd_ps
#define pair_products(a, b) ((ints)_mm512_madd_epi16((__m512i)(a), (__m512i)(b)))
#define lesser _mm512_min_ps
#define greater _mm512_max_ps
#define lesser_key(a, b) ((floats)_mm512_min_epi32((__m512i)(a), (__m512i)(b)))
#define greater_key(a, b) ((floats)_mm512_max_epi32((__m512i)(a), (__m512i)(b)))
#define lanes_at_most(a, b) ((uint32_t)_mm512_cmp_ps_mask(a, b, _CMP_LE_OQ))
#define pack(v, mask) ((ints)_mm512_maskz_compress_epi32(mask, (__m512i)(v)))
#define root_wide _mm512_sqrt_pd
#define lesser_size(a, b) ((doubles)_mm512_min_epi64((__m512i)(a), (__m512i)(b)))
#define greater_size(a, b) ((doubles)_mm512_max_epi64((__m512i)(a), (__m512i)(b)))
#define count_if_less(count, a, b)                                                             \
    ((words)_mm512_mask_sub_epi64((__m512i)(count),                                            \
                                  _mm512_cmp_pd_mask(a, splat_wide(b), _CMP_LT_OQ),            \
                                  (__m512i)(count), _mm512_set1_epi64(-1)))
#define count_if_at_most(count, a, b)                                                          \
    ((ints)_mm512_mask_sub_epi32((__m512i)(count), _mm512_cmp_ps_mask(b, a, _CMP_GE_OQ),       \
                                 (__m512i)(count), _mm512_set1_epi32(-1)))

#elif defined(USE_AVX2)
#define multiply_add _mm256_fmadd_ps
#define multiply_add_wide _mm256_fmadd_pd
#define multiply_subtract _mm256_fnmadd_ps
#define pair_products(a, b) ((ints)_mm256_madd_epi16((__m256i)(a), (__m256i)(b)))
#define lesser _mm256_min_ps
#define greater _mm256_max_ps
#define lesser_key(a, b) ((floats)_mm256_min_epi32((__m256i)(a), (__m256i)(b)))
#define greater_key(a, b) ((floats)_mm256_max_epi32((__m256i)(a), (__m256i)(b)))
#define lanes_at_most(a, b) ((uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ)))
#define pack(v, mask) ((ints)_mm256_permutevar8x32_epi32((__m256i)(v), set_lanes[mask]))
#define root_wide _mm256_sqrt_pd
#define lesser_size _mm256_min_pd
#define greater_size _mm256_max_pd
static __m256i set_lanes[256]; /* the numbers of a mask's set bits, in order */
__attribute__((constructor)) static void list_set_lanes(void) {
    for (int mask = 0; mask < 256; mask++) {
        int32_t lanes[8] = {0};
        for (int rest = mask, n = 0; rest; rest &= rest - 1) lanes[n++] = __builtin_ctz(rest);
        memcpy(&set_lanes[mask], lanes, sizeof lanes);
    }
}

#elif defined(USE_SSE2)
#define pair_products(a, b) ((ints)_mm_madd_epi16((__m128i)(a), (__m128i)(b)))
#define lesser _mm_min_ps
#define greater _mm_max_ps
#define lanes_at_most(a, b) ((uint32_t)_mm_movemask_ps(_mm_cmple_ps(a, b)))
#define root_wide _mm_sqrt_pd
#define lesser_size _mm_min_pd
#define greater_size _mm_max_pd

#elif defined(USE_NEON)
#define multiply_add(a, b, c) ((floats)vfmaq_f32(c, a, b))
#define multiply_add_wide(a, b, c) ((doubles)vfmaq_f64(c, a, b))
#define multiply_subtract(a, b, c) ((floats)vfmsq_f32(c, a, b))
INLINE ints pair_products(ints a, ints b) {
    int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    return vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}
#define lesser vminq_f32
#define greater vmaxq_f32
#define lanes_at_most(a, b) vaddvq_u32(vcleq_f32(a, b) & (uint32x4_t){1, 2, 4, 8})

#else
INLINE ints low_halves(ints a) { return ((a & 0xffff) ^ 0x8000) - 0x8000; }
INLINE ints pair_products(ints a, ints b) {
    return low_halves(a) * low_halves(b) + (a >> 16) * (b >> 16);
}
INLINE floats choose(ints mask, floats a, floats b) {
    return (floats)((mask & (ints)a) | (~mask & (ints)b));
}
INLINE floats lesser(floats a, floats b) { return choose(a < b, a, b); }
INLINE floats greater(floats a, floats b) { return choose(a > b, a, b); }
INLINE uint32_t lanes_at_most(floats a, floats b) {
    uint32_t mask = 0;
    for (int lane = 0; lane < LANES; lane++) mask |= (uint32_t)(a[lane] <= b[lane]) << lane;
    return mask;
}
#endif

#ifndef multiply_add
#define multiply_add(a, b, c) ((a) * (b) + (c))
#define multiply_add_wide multiply_add
#define multiply_subtract(a, b, c) ((c) - (a) * (b))
#endif

/* Keys that are not negative are in the order of their bits, and integers compare faster. */
#ifndef lesser_key
#define lesser_key lesser
#define greater_key greater
#endif

/* Sizes are doubles that are not negative. */
#ifndef root_wide
INLINE doubles root_wide(doubles x) {
    UNROLL for (int lane = 0; lane < DOUBLES; lane++) x[lane] = sqrt(x[lane]);
    return x;
}
#define lesser_size(a, b) where((words)((a) < (b)), a, b)
#define greater_size(a, b) where((words)((a) < (b)), b, a)
#endif

#ifdef USE_VNNI
#define add_pair_products(sum, a, b)                                                           \
    ((ints)_mm512_dpwssd_epi32((__m512i)(sum), (__m512i)(a), (__m512i)(b)))
#else
#define add_pair_products(sum, a, b) ((sum) + pair_products(a, b))
#endif

#ifndef count_if_less
#define count_if_less(count, a, b) ((count) - (words)((a) < (b)))
#define count_if_at_most(count, a, b) ((count) - ((a) <= (b)))
#endif

/* Stops the compiler from loading a vector again for each use, or storing a running sum at each
 * step. GCC 12 does both, and halves a kernel's speed. */
#if defined(USE_AVX512) || defined(USE_AVX2)
#define IN_REGISTER(v) __asm__("" : "+v"(v))
#else
#define IN_REGISTER(v) (void)0
#endif

#if defined(pair_products) || LANES == 16
#define SKETCHES_PAY 1
#else
#define SKETCHES_PAY 0
#endif

/* The lanes of a tile's row in which a <= b. */
INLINE uint32_t at_most(const float *a, const float *b) {
    uint32_t mask = 0;
    UNROLL for (int v = 0; v < ACROSS; v++)
        mask |= lanes_at_most(FLOATS(a + v * LANES), FLOATS(b + v * LANES)) << v * LANES;
    return mask;
}

/* Stores the masked lanes of two vectors side by side, and returns their number. */
INLINE int append(floats keys, ints positions, uint32_t mask, float *to_keys,
                  int32_t *to_positions) {
#ifdef pack
    INTS(to_keys) = pack(keys, mask);
    INTS(to_positions) = pack(positions, mask);
    return __builtin_popcount(mask);
#else
    int n = 0;
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        to_keys[n] = keys[lane];
        to_positions[n] = positions[lane];
        n += mask >> lane & 1;
    }
    return n;
#endif
}

INLINE int take_lane(uint32_t *mask) {
    int lane = __builtin_ctz(*mask);
    *mask &= *mask - 1;
    return lane;
}

/* Takes lanes of a, then of b, by number. Clang finds the instruction itself; GCC must be told. */
INLINE doubles shuffle(doubles a, doubles b, words lanes) {
#ifdef __clang__
    doubles taken;
    UNROLL for (int lane = 0; lane < DOUBLES; lane++)
        taken[lane] = (lanes[lane] < DOUBLES ? a : b)[lanes[lane] % DOUBLES];
    return taken;
#else
    return __builtin_shuffle(a, b, lanes);
#endif
}

INLINE void transpose_block(doubles *block) {
    UNROLL for (int level = 0; level < 3; level++) {
        const int step = 1 << level;
        UNROLL for (int i = 0; i < DOUBLES - step; i++) {
            if (i & step) continue;
            words lanes;
            UNROLL for (int lane = 0; lane < DOUBLES; lane++)
                lanes[lane] = lane & step ? DOUBLES + lane - step : lane;
            doubles low = shuffle(block[i], block[i + step], lanes);
            block[i + step] = shuffle(block[i], block[i + step], lanes + step), block[i] = low;
        }
    }
}
