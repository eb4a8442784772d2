#pragma once

// The part of simd.h that is particular to 256-bit vectors.

namespace ggml_openvino::kernels::KERNELS_ISA {

using Native = __m256i;

constexpr int registers = 16;

ALWAYS_INLINE Ints lane_numbers() {
    return Ints{0, 1, 2, 3, 4, 5, 6, 7};
}

ALWAYS_INLINE Floats splat(float value) {
    return _mm256_set1_ps(value);
}

ALWAYS_INLINE Floats splat(Half value) {
    return _mm256_cvtph_ps(_mm_set1_epi16(as<std::int16_t>(value)));
}

ALWAYS_INLINE Floats fma(Floats a, Floats b, Floats c) {
    return _mm256_fmadd_ps(a, b, c);
}

/// `b` if either is NaN.
ALWAYS_INLINE Floats max(Floats a, Floats b) {
    return _mm256_max_ps(a, b);
}

ALWAYS_INLINE Ints nearest(Floats v) {
    return as<Ints>(_mm256_cvtps_epi32(v));
}

/// Bit i tells whether lane i differs from `value`.
ALWAYS_INLINE unsigned differing(Floats v, float value) {
    return _mm256_movemask_ps(_mm256_cmp_ps(v, splat(value), _CMP_NEQ_UQ));
}

ALWAYS_INLINE Floats permute(Floats v, Ints from) {
    return _mm256_permutevar8x32_ps(v, as<Native>(from));
}

/// From the lanes of `a`, and then those of `b`.
ALWAYS_INLINE Words permute(Words a, Words b, Ints from) {
    return as<Words>(from < lanes ? permute(as<Floats>(a), from) : permute(as<Floats>(b), from));
}

/// In each quad: two lanes of `a`'s, and two of `b`'s.
template <int A, int B, int C, int D, typename Vector>
ALWAYS_INLINE Vector pick(Vector a, Vector b) {
    return as<Vector>(_mm256_shuffle_ps(as<Floats>(a), as<Floats>(b), _MM_SHUFFLE(D, C, B, A)));
}

/// Alternates the first four halves of each quad of `a` with those of `b`.
ALWAYS_INLINE Words zip_halves(Words a, Words b) {
    return as<Words>(_mm256_unpacklo_epi16(as<Native>(a), as<Native>(b)));
}

/// Alternates the first two lanes of each quad of `a` with those of `b`.
ALWAYS_INLINE Floats zip_low(Floats a, Floats b) {
    return _mm256_unpacklo_ps(a, b);
}

ALWAYS_INLINE Floats zip_high(Floats a, Floats b) {
    return _mm256_unpackhi_ps(a, b);
}

ALWAYS_INLINE FloatQuad add_quads(Floats v) {
    return _mm256_castps256_ps128(v) + _mm256_extractf128_ps(v, 1);
}

/// In each quad: the sums of `a`'s two pairs of lanes, and then `b`'s. Each lane fits 16 bits, and is first
/// multiplied by its half of `factors`.
ALWAYS_INLINE Ints add_pairs(Ints a, Ints b, Words factors) {
    return as<Ints>(_mm256_madd_epi16(_mm256_packs_epi32(as<Native>(a), as<Native>(b)), as<Native>(factors)));
}

/// Transposes the quads of `v[0]`, `v[4]` and so on.
ALWAYS_INLINE void transpose_quads(Floats* v) {
    const Floats first = _mm256_permute2f128_ps(v[0], v[4], 0x20);
    v[4] = _mm256_permute2f128_ps(v[0], v[4], 0x31);
    v[0] = first;
}

ALWAYS_INLINE Floats widen(const Half* from) {
    return _mm256_cvtph_ps(load<__m128i>(from));
}

ALWAYS_INLINE Floats widen(const Bfloat* from) {
    return as<Floats>(as<Words>(_mm256_cvtepu16_epi32(load<__m128i>(from))) << 16);
}

/// A byte for each lane.
ALWAYS_INLINE Halves extend_signs(const void* bytes) {
    return as<Halves>(_mm_cvtepi8_epi16(_mm_cvtsi64_si128(load<std::int64_t>(bytes))));
}

/// The `part`th vector's worth of 16 signed bytes.
ALWAYS_INLINE Floats widen_bytes(Quad bytes, int part) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(as<__m128i>(part == 0 ? bytes : pick<2, 3, 2, 3>(bytes))));
}

ALWAYS_INLINE void narrow(Floats v, Half* to) {
    store(to, _mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}

/// Each lane fits its new type.
ALWAYS_INLINE void narrow(Words v, Bfloat* to) {
    store(to, _mm_packus_epi32(_mm256_castsi256_si128(as<Native>(v)),
                               _mm256_extracti128_si256(as<Native>(v), 1)));
}

ALWAYS_INLINE void narrow(Ints v, std::int8_t* to) {
    const __m128i shorts =
        _mm_packs_epi32(_mm256_castsi256_si128(as<Native>(v)), _mm256_extracti128_si256(as<Native>(v), 1));
    store(to, _mm_cvtsi128_si64(_mm_packs_epi16(shorts, shorts)));
}

/// 16 bytes, in every quad.
ALWAYS_INLINE Words splat_quad(const void* from) {
    return as<Words>(_mm256_broadcastsi128_si256(load<__m128i>(from)));
}

/// Each byte of `indices` picks a byte from the same quad of `v`.
ALWAYS_INLINE Words shuffle(Words v, Words indices) {
    return as<Words>(_mm256_shuffle_epi8(as<Native>(v), as<Native>(indices)));
}

/// Quad q comes from `address(q)`. Those past the first `count` are 0.
template <typename Address>
ALWAYS_INLINE Words join_quads(const Address& address, std::int64_t count = quads) {
    const Native first = _mm256_zextsi128_si256(load<__m128i>(address(0)));
    return as<Words>(count > 1 ? _mm256_inserti128_si256(first, load<__m128i>(address(1)), 1) : first);
}

/// The even quads of two vectors in memory, and the odd ones.
ALWAYS_INLINE Pair unzip_quads(const std::uint8_t* from) {
    return {join_quads([&](int quad) { return from + 32 * quad; }),
            join_quads([&](int quad) { return from + 32 * quad + 16; })};
}

/// Byte i of `v` gets the bits of `value`, which are clear in it, if bit `i % 8` of byte i of `bits` is set.
ALWAYS_INLINE Words add_where(Words v, std::uint8_t value, Words bits) {
    const Bytes bit = as<Bytes>(_mm256_set1_epi64x(as<std::int64_t>(0x8040201008040201)));
    return v | (as<Words>((as<Bytes>(bits) & bit) == bit) & value * 0x01010101U);
}

/// The same, with a bit for each byte in memory.
ALWAYS_INLINE Words add_where(Words v, std::uint8_t value, const void* bits) {
    const Words bytes = as<Words>(lane_numbers() / 2 * 0x01010101);
    return add_where(v, value, shuffle(Words{} + load<std::uint32_t>(bits), bytes));
}

/// A byte for each lane.
ALWAYS_INLINE Words load_bytes(const void* from) {
    return as<Words>(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(load<long long>(from))));
}

/// A byte for each half of a lane.
ALWAYS_INLINE Shorts load_bytes_as_shorts(const void* from) {
    return as<Shorts>(_mm256_cvtepu8_epi16(load<__m128i>(from)));
}

// Each of these fills sub-block s from `from + s * step` bytes.

/// 32 bytes.
ALWAYS_INLINE Words load_sub_blocks(const void* from, std::int64_t /*step*/) {
    return load<Words>(from);
}

/// 16 bytes, twice.
ALWAYS_INLINE Words load_sub_blocks_doubled(const void* from, std::int64_t /*step*/) {
    return splat_quad(from);
}

/// 4 bytes, in every lane.
ALWAYS_INLINE Words splat_words(const void* from, std::int64_t /*step*/) {
    return Words{} + load<std::uint32_t>(from);
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
