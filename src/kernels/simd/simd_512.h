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

ALWAYS_INLINE Words permute(Words a, Words b, Ints from) {
    return as<Words>(_mm512_permutex2var_epi32(as<Native>(a), as<Native>(from), as<Native>(b)));
}

template <int A, int B, int C, int D, typename Vector>
ALWAYS_INLINE Vector pick(Vector a, Vector b) {
    return as<Vector>(_mm512_shuffle_ps(as<Floats>(a), as<Floats>(b), _MM_SHUFFLE(D, C, B, A)));
}

ALWAYS_INLINE Words zip_halves(Words a, Words b) {
    return as<Words>(_mm512_unpacklo_epi16(as<Native>(a), as<Native>(b)));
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

ALWAYS_INLINE Ints add_pairs(Ints a, Ints b, Words factors) {
    return as<Ints>(_mm512_madd_epi16(_mm512_packs_epi32(as<Native>(a), as<Native>(b)), as<Native>(factors)));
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

template <typename Address>
ALWAYS_INLINE Words join_quads(const Address& address, std::int64_t count = quads) {
    Native v = _mm512_zextsi128_si512(load<__m128i>(address(0)));
    if (count > 1) {
        v = _mm512_inserti32x4(v, load<__m128i>(address(1)), 1);
    }
    if (count > 2) {
        v = _mm512_inserti32x4(v, load<__m128i>(address(2)), 2);
    }
    return as<Words>(count > 3 ? _mm512_inserti32x4(v, load<__m128i>(address(3)), 3) : v);
}

ALWAYS_INLINE Pair unzip_quads(const std::uint8_t* from) {
    const auto first = load<Floats>(from);
    const auto second = load<Floats>(from, width);
    return {as<Words>(_mm512_shuffle_f32x4(first, second, 0x88)),
            as<Words>(_mm512_shuffle_f32x4(first, second, 0xdd))};
}

ALWAYS_INLINE Words add_where(Words v, std::uint8_t value, const void* bits) {
    return as<Words>(_mm512_mask_add_epi8(as<Native>(v), load<__mmask64>(bits), as<Native>(v),
                                          _mm512_set1_epi8(as<char>(value))));
}

ALWAYS_INLINE Words add_where(Words v, std::uint8_t value, Words bits) {
    const __mmask64 set =
        _mm512_test_epi8_mask(as<Native>(bits), _mm512_set1_epi64(as<std::int64_t>(0x8040201008040201)));
    return add_where(v, value, &set);
}

ALWAYS_INLINE Words load_bytes(const void* from) {
    return as<Words>(_mm512_cvtepu8_epi32(load<__m128i>(from)));
}

ALWAYS_INLINE Shorts load_bytes_as_shorts(const void* from) {
    return as<Shorts>(_mm512_cvtepu8_epi16(load<__m256i>(from)));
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

ALWAYS_INLINE Words splat_words(const void* from, std::int64_t step) {
    return as<Words>(_mm512_mask_mov_epi32(_mm512_set1_epi32(load<int>(from)), 0xff00,
                                           _mm512_set1_epi32(load<int>(from, step))));
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
