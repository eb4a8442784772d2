#pragma once

// Stands before the compiler's header of this name, and gives a build for AVX2 the newer intrinsics.
#include_next <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
// Inlined into the unrolled kernels, the emulations are slow to compile.
#define SIMDE_NO_INLINE
#include <simde/x86/avx512.h>

static inline __m256i emulated_dpbusd(__m256i sums, __m256i codes, __m256i x) {
    return simde_mm256_dpbusd_epi32(sums, codes, x);
}

static inline __m512i emulated_dpbusd(__m512i sums, __m512i codes, __m512i x) {
    return simde_mm512_dpbusd_epi32(sums, codes, x);
}

// What SIMDe 0.8.2 lacks.

static inline __m512i emulated_cvtepi8_epi32(__m128i bytes) {
    return __m512i(__builtin_convertvector(__v16qs(bytes), __v16si));
}

static inline __m512i emulated_cvtepu8_epi32(__m128i bytes) {
    return __m512i(__builtin_convertvector(__v16qu(bytes), __v16si));
}

static inline __m512i emulated_cvtepu8_epi16(__m256i bytes) {
    return __m512i(__builtin_convertvector(__v32qu(bytes), __v32hi));
}

static inline __m512i emulated_zextsi128_si512(__m128i quad) {
    return __m512i{quad[0], quad[1]};
}

static inline __m256i emulated_cvtepi32_epi16(__m512i words) {
    return __m256i(__builtin_convertvector(__v16si(words), __v16hi));
}

template <int Rounding>
static __m256i emulated_maskz_cvtps_ph(__mmask16 mask, __m512 v) {
    const __m256i halves = _mm256_set_m128i(_mm256_cvtps_ph(simde_mm512_extractf32x8_ps(v, 1), Rounding),
                                            _mm256_cvtps_ph(simde_mm512_castps512_ps256(v), Rounding));
    return simde_mm256_maskz_mov_epi16(mask, halves);
}

#undef _mm512_cvtepi8_epi32
#undef _mm512_cvtepu8_epi32
#undef _mm512_cvtepu8_epi16
#undef _mm512_zextsi128_si512
#undef _mm512_cvtepi32_epi16
#undef _mm512_maskz_cvtps_ph
#define _mm512_cvtepi8_epi32 emulated_cvtepi8_epi32
#define _mm512_cvtepu8_epi32 emulated_cvtepu8_epi32
#define _mm512_cvtepu8_epi16 emulated_cvtepu8_epi16
#define _mm512_zextsi128_si512 emulated_zextsi128_si512
#define _mm512_cvtepi32_epi16 emulated_cvtepi32_epi16
#define _mm512_maskz_cvtps_ph(mask, v, rounding) emulated_maskz_cvtps_ph<rounding>(mask, v)
