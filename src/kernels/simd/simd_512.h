#pragma once

// The part of simd.h that is particular to 512-bit vectors. simd_256.h says what each function does.

namespace ggml_openvino::kernels::KERNELS_ISA {

using Native = __m512i;

constexpr int registers = 32;

ALWAYS_INLINE Ints lane_numbers() {
    return Ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
}

ALWAYS_INLINE Floats splat(float value) {
    return _mm512_set1_ps(value);
}

ALWAYS_INLINE Floats splat(Half value) {
    return _mm512_cvtph_ps(_mm256_set1_epi16(as<std::int16_t>(value)));
}

ALWAYS_INLINE Floats fma(Floats a, Floats b, Floats c) {
    return _mm512_fmadd_ps(a, b, c);
}

ALWAYS_INLINE Floats max(Floats a, Floats b) {
    return _mm512_max_ps(a, b);
}

ALWAYS_INLINE Ints nearest(Floats v) {
    return as<Ints>(_mm512_cvtps_epi32(v));
}

ALWAYS_INLINE unsigned differing(Floats v, float value) {
    return _mm512_cmp_ps_mask(v, splat(value), _CMP_NEQ_UQ);
}

ALWAYS_INLINE Floats permute(Floats v, Ints from) {
    return _mm512_permutexvar_ps(as<Native>(from), v);
}

ALWAYS_INLINE Floats zip_low(Floats a, Floats b) {
    return _mm512_unpacklo_ps(a, b);
}

ALWAYS_INLINE Floats zip_high(Floats a, Floats b) {
    return _mm512_unpackhi_ps(a, b);
}

ALWAYS_INLINE FloatQuad add_quads(Floats v) {
    const __m256 half = _mm512_castps512_ps256(v) + _mm512_extractf32x8_ps(v, 1);
    return _mm256_castps256_ps128(half) + _mm256_extractf128_ps(half, 1);
}

ALWAYS_INLINE Ints add_pairs(Ints a, Ints b) {
    return as<Ints>(
        _mm512_madd_epi16(_mm512_packs_epi32(as<Native>(a), as<Native>(b)), _mm512_set1_epi16(1)));
}

ALWAYS_INLINE void transpose_quads(Floats* v) {
    constexpr int even = 0x88;
    constexpr int odd = 0xdd;
    const Floats a = _mm512_shuffle_f32x4(v[0], v[4], even);
    const Floats b = _mm512_shuffle_f32x4(v[0], v[4], odd);
    const Floats c = _mm512_shuffle_f32x4(v[8], v[12], even);
    const Floats d = _mm512_shuffle_f32x4(v[8], v[12], odd);
    v[0] = _mm512_shuffle_f32x4(a, c, even);
    v[4] = _mm512_shuffle_f32x4(b, d, even);
    v[8] = _mm512_shuffle_f32x4(a, c, odd);
    v[12] = _mm512_shuffle_f32x4(b, d, odd);
}

ALWAYS_INLINE Floats widen(const Half* from) {
    return _mm512_cvtph_ps(load<__m256i>(from));
}

ALWAYS_INLINE Floats widen(const Bfloat* from) {
    return as<Floats>(as<Words>(_mm512_cvtepu16_epi32(load<__m256i>(from))) << 16);
}

ALWAYS_INLINE Halves extend_signs(const void* bytes) {
    return as<Halves>(_mm256_cvtepi8_epi16(load<__m128i>(bytes)));
}

ALWAYS_INLINE Floats widen_pair(Quad halves) {
    return _mm512_castps128_ps512(_mm_cvtph_ps(as<__m128i>(halves)));
}

ALWAYS_INLINE Floats widen_bytes(Quad bytes, int /*part*/) {
    return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(as<__m128i>(bytes)));
}

ALWAYS_INLINE void narrow(Floats v, Half* to) {
    store(to, _mm512_maskz_cvtps_ph(0xffff, v, _MM_FROUND_TO_NEAREST_INT));
}

ALWAYS_INLINE void narrow(Words v, Bfloat* to) {
    store(to, _mm512_cvtepi32_epi16(as<Native>(v)));
}

ALWAYS_INLINE void narrow(Ints v, std::int8_t* to) {
    store(to, _mm512_cvtsepi32_epi8(as<Native>(v)));
}

ALWAYS_INLINE Words splat_quad(const void* from) {
    return as<Words>(_mm512_broadcast_i32x4(load<__m128i>(from)));
}

ALWAYS_INLINE Words shuffle(Words v, Words indices) {
    return as<Words>(_mm512_shuffle_epi8(as<Native>(v), as<Native>(indices)));
}

ALWAYS_INLINE Words load_bytes(const void* from) {
    return as<Words>(_mm512_cvtepi8_epi32(load<__m128i>(from))) & 0xff;
}

ALWAYS_INLINE Words load_sub_blocks(const void* from, std::int64_t step) {
    if (__builtin_constant_p(step) != 0 && step == 32) {
        return load<Words>(from);
    }
    const Native first = _mm512_broadcast_i64x4(load<__m256i>(from));
    if (__builtin_constant_p(step) != 0 && step == 0) {
        return as<Words>(first);
    }
    return as<Words>(_mm512_inserti64x4(first, load<__m256i>(from, step), 1));
}

ALWAYS_INLINE Words load_sub_blocks_doubled(const void* from, std::int64_t step) {
    const Native first = _mm512_broadcast_i32x4(load<__m128i>(from));
    return as<Words>(_mm512_mask_broadcast_i32x4(first, 0xff00, load<__m128i>(from, step)));
}

ALWAYS_INLINE Floats splat_sub_blocks(const float* from, std::int64_t step) {
    return _mm512_mask_mov_ps(splat(*from), 0xff00, splat(load<float>(from, step)));
}

ALWAYS_INLINE Floats splat_sub_blocks(const Half* const (&from)[4], std::int64_t step) {
    return _mm512_cvtph_ps(_mm256_set_m128i(gather_halves(from, step), gather_halves(from, 0)));
}

ALWAYS_INLINE Words splat_words(const void* from, std::int64_t step) {
    return as<Words>(_mm512_mask_mov_epi32(_mm512_set1_epi32(load<int>(from)), 0xff00,
                                           _mm512_set1_epi32(load<int>(from, step))));
}

ALWAYS_INLINE Words add_where(Words v, std::uint8_t value, const void* from, std::int64_t step) {
    const __mmask64 bits = load<std::uint32_t>(from) | std::uint64_t{load<std::uint32_t>(from, step)} << 32;
    return as<Words>(
        _mm512_mask_add_epi8(as<Native>(v), bits, as<Native>(v), _mm512_set1_epi8(as<char>(value))));
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
