/* The core's limit: vector add-and-max pairs on registers, with no loads, stores or traces. */
#include <stdint.h>

#if defined(__AVX512BW__)
#include <immintrin.h>
#define FLOATS __m512, _mm512_add_ps, _mm512_max_ps
#define BYTES __m512i, _mm512_adds_epu8, _mm512_min_epu8
#elif defined(__AVX2__)
#include <immintrin.h>
#define FLOATS __m256, _mm256_add_ps, _mm256_max_ps
#define BYTES __m256i, _mm256_adds_epu8, _mm256_min_epu8
#elif defined(__aarch64__)
#include <arm_neon.h>
#define FLOATS float32x4_t, vaddq_f32, vmaxq_f32
#define BYTES uint8x16_t, vqaddq_u8, vminq_u8
#else
#include <emmintrin.h>
#define FLOATS __m128, _mm_add_ps, _mm_max_ps
#define BYTES __m128i, _mm_adds_epu8, _mm_min_epu8
#endif

/* The compiler must keep the value, and can assume nothing about it. */
#if defined(__aarch64__)
#define OPAQUE(value) __asm__ volatile("" : "+w"(value))
#else
#define OPAQUE(value) __asm__ volatile("" : "+v"(value))
#endif

#define LOOP(item_size, type, add, max)                                             \
    type term = {0}, best[8] = {{0}};                                               \
    for (int64_t done = 0; done < n_pairs; done += 8 * sizeof(type) / item_size) {  \
        _Pragma("GCC unroll 8") for (int chain = 0; chain < 8; chain++) {           \
            OPAQUE(term);                                                           \
            best[chain] = max(best[chain], add(term, term));                        \
            OPAQUE(best[chain]);                                                    \
        }                                                                           \
    }
#define EXPAND(...) LOOP(__VA_ARGS__)

void float_pairs(int64_t n_pairs) { EXPAND(4, FLOATS) }
void byte_pairs(int64_t n_pairs) { EXPAND(1, BYTES) }
