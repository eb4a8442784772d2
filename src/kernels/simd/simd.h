#pragma once

// Vectors of `KERNELS_WIDTH` bytes. The vector code is compiled once per instruction set, into the namespace
// `KERNELS_ISA`. It calls no inline function from outside, the standard library's included, since the linker
// could hand our copy to a CPU that cannot run it.

// GCC 12 warns about the operands that its own intrinsics leave undefined.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

#include <cstddef>
#include <cstdint>

#include "formats/blocks.h"

/// For loops over registers: an array stays in them only if every index is a constant.
#define UNROLLED _Pragma("GCC unroll 16")
#define ROLLED _Pragma("GCC unroll 1")

namespace ggml_openvino::kernels::KERNELS_ISA {

constexpr int width = KERNELS_WIDTH;
constexpr int lanes = width / 4;

/// A quad is 16 bytes, which is as far as most shuffles reach.
constexpr int quads = width / 16;

/// A sub-block is 32 bytes: the codes of 32 weights.
constexpr int sub_blocks = width / 32;

using Floats [[gnu::vector_size(width)]] = float;
using Ints [[gnu::vector_size(width)]] = std::int32_t;
using Words [[gnu::vector_size(width)]] = std::uint32_t;
using Longs [[gnu::vector_size(width)]] = std::uint64_t;
using Shorts [[gnu::vector_size(width)]] = std::uint16_t;
using Halves [[gnu::vector_size(width / 2)]] = std::uint16_t;
using Bytes [[gnu::vector_size(width)]] = std::uint8_t;
using Quad [[gnu::vector_size(16)]] = std::uint32_t;
using Octet [[gnu::vector_size(32)]] = std::uint32_t;
using FloatQuad [[gnu::vector_size(16)]] = float;

template <typename To, typename From>
ALWAYS_INLINE To as(From from) {
    return __builtin_bit_cast(To, from);
}

template <typename T>
ALWAYS_INLINE T load(const void* from, std::int64_t offset = 0) {
    T value;
    __builtin_memcpy(&value, static_cast<const std::byte*>(from) + offset, sizeof value);
    return value;
}

template <typename T>
ALWAYS_INLINE void store(void* to, T value) {
    __builtin_memcpy(to, &value, sizeof value);
}

template <int A, int B, int C, int D>
ALWAYS_INLINE Quad pick(Quad v) {
    return as<Quad>(_mm_shuffle_epi32(as<__m128i>(v), _MM_SHUFFLE(D, C, B, A)));
}

/// Two vectors that go together, lane by lane.
struct Pair {
    Words front;
    Words back;
};

}  // namespace ggml_openvino::kernels::KERNELS_ISA

#if KERNELS_WIDTH == 64
#include "kernels/simd/simd_512.h"
#else
#include "kernels/simd/simd_256.h"
#endif

namespace ggml_openvino::kernels::KERNELS_ISA {

constexpr std::int64_t min(std::int64_t a, std::int64_t b) {
    return a < b ? a : b;
}

constexpr std::int64_t max(std::int64_t a, std::int64_t b) {
    return a > b ? a : b;
}

template <int N>
struct Count {
    static constexpr int value = N;
};

/// Calls `body(Count<count>())`, for a `count` from 1 to `Most`.
template <int Most, typename Body>
ALWAYS_INLINE void with_count(std::int64_t count, const Body& body) {
    if constexpr (Most > 1) {
        if (count < Most) {
            return with_count<Most - 1>(count, body);
        }
    }
    body(Count<Most>());
}

/// Into the second-level cache: lines that wait for the first would hold up the loads of what is in use. The
/// address need not be valid. `NonTemporal` says instead that the line will be read only once.
template <bool NonTemporal = false>
ALWAYS_INLINE void prefetch(const void* base, std::int64_t offset) {
    __builtin_prefetch(static_cast<const std::byte*>(base) + offset, 0, NonTemporal ? 0 : 2);
}

/// The same four numbers in each quad.
ALWAYS_INLINE Words each_quad(std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
    const Ints lane = lane_numbers() % 4;
    return lane < 2 ? (lane == 0 ? Words{} + a : Words{} + b) : (lane == 2 ? Words{} + c : Words{} + d);
}

/// Quad q comes from `q * Stride` bytes on. Those past the first `count` are 0, and are not read.
template <int Stride>
ALWAYS_INLINE Words load_quads(const void* from, std::int64_t count = quads) {
    // Two loads from both ends hold all the quads. One shuffle picks them, if each starts at a lane.
    constexpr int late = (quads - 1) * Stride + 16 - width;
    if (count >= quads && Stride == 16) {
        return load<Words>(from);
    }
    if (count >= quads && quads == 4 && Stride % 2 == 0 && Stride <= 32) {
        const Ints start = lane_numbers() / 4 * Stride;
        const Ints first = (start % 4 == 0) & (start + 16 <= width) ? start / 4 : lanes + (start - late) / 4;
        return permute(load<Words>(from), load<Words>(from, late), first + lane_numbers() % 4);
    }
    const auto* bytes = static_cast<const std::byte*>(from);
    return join_quads([&](int quad) { return bytes + quad * Stride; }, count);
}

ALWAYS_INLINE Floats to_floats(Ints v) {
    return __builtin_convertvector(v, Floats);
}

ALWAYS_INLINE Floats abs(Floats v) {
    return as<Floats>(as<Words>(v) & 0x7fffffff);
}

/// Exchanges lanes that are `distance` apart, a power of two.
template <typename Vector>
ALWAYS_INLINE Vector swap_lanes(Vector v, int distance) {
    return as<Vector>(permute(as<Floats>(v), lane_numbers() ^ distance));
}

/// Gives each lane the sum over its group of `Group` lanes.
template <int Group = lanes, typename Vector>
ALWAYS_INLINE Vector sum_lanes(Vector v) {
    UNROLLED for (int distance = 1; distance < Group; distance *= 2) {
        v += swap_lanes(v, distance);
    }
    return v;
}

ALWAYS_INLINE float max_lane(Floats v) {
    UNROLLED for (int distance = 1; distance < lanes; distance *= 2) {
        v = max(v, swap_lanes(v, distance));
    }
    return v[0];
}

/// Lane r of each quad gets the sum of that quad of `v[r]`.
template <typename Vector>
ALWAYS_INLINE Vector fold(const Vector (&v)[4]) {
    const auto zip_and_add = [](Vector a, Vector b) {
        return as<Vector>(zip_low(as<Floats>(a), as<Floats>(b))) +
               as<Vector>(zip_high(as<Floats>(a), as<Floats>(b)));
    };
    return zip_and_add(zip_and_add(v[0], v[2]), zip_and_add(v[1], v[3]));
}

/// The same, for lanes of at most this magnitude.
template <int Largest>
ALWAYS_INLINE Ints fold_up_to(const Ints (&v)[4]) {
    if constexpr (Largest > INT16_MAX) {
        return fold(v);
    }
    const Words ones = Words{} + 0x00010001;
    const Ints first = add_pairs(v[0], v[1], ones);
    const Ints second = add_pairs(v[2], v[3], ones);
    return 2 * Largest <= INT16_MAX ? add_pairs(first, second, ones)
                                    : pick<0, 2, 0, 2>(first, second) + pick<1, 3, 1, 3>(first, second);
}

/// Each of up to four numbers in `Each` lanes. Four are read.
template <int Each>
ALWAYS_INLINE Floats spread(const float* from) {
    return Each >= lanes ? splat(*from) : permute(as<Floats>(splat_quad(from)), lane_numbers() / Each);
}

/// A lane that is to be broadcast. Through memory, since a load does that for free.
template <typename Lane, typename Vectors>
ALWAYS_INLINE Lane lane_of(const Vectors& vectors, int lane) {
    const void* place = &vectors;
    asm("" : "+r"(place) : "m"(vectors));
    return load<Lane>(place, lane * sizeof(Lane));
}

ALWAYS_INLINE void transpose(Floats (&v)[lanes]) {
    UNROLLED for (int i = 0; i < lanes; i += 4) {
        const Floats a = zip_low(v[i], v[i + 2]);
        const Floats b = zip_low(v[i + 1], v[i + 3]);
        const Floats c = zip_high(v[i], v[i + 2]);
        const Floats d = zip_high(v[i + 1], v[i + 3]);
        v[i] = zip_low(a, b);
        v[i + 1] = zip_high(a, b);
        v[i + 2] = zip_low(c, d);
        v[i + 3] = zip_high(c, d);
    }
    UNROLLED for (int i = 0; i < 4; ++i) {
        transpose_quads(v + i);
    }
}

ALWAYS_INLINE Floats widen(const float* from) {
    return load<Floats>(from);
}

/// An E4M3 number has the bits of a half that is 256 times smaller, less the top bit of its exponent. The sum
/// carries into that bit only for a NaN.
ALWAYS_INLINE Floats widen(const Fp8* from) {
    Halves bits = extend_signs(from) << 7 & 0xbfff;
    bits |= (bits + 0x80) & 0x4000;
    return widen(reinterpret_cast<const Half*>(&bits)) * 256;
}

template <typename Scalar>
[[gnu::noinline]] Floats widen_part(const Scalar* from, std::int64_t count) {
    Scalar padded[lanes] = {};
    __builtin_memcpy(padded, from, count * sizeof(Scalar));
    return widen(padded);
}

/// Reads at most `count` numbers. Lanes beyond them are 0.
template <typename Scalar>
ALWAYS_INLINE Floats widen(const Scalar* from, std::int64_t count) {
    return count >= lanes ? widen(from) : widen_part(from, count);
}

template <typename Vector>
[[gnu::noinline]] void put_part(Vector v, float* to, std::int64_t count, bool accumulate) {
    for (std::int64_t i = 0; i < count; ++i) {
        to[i] = accumulate ? to[i] + v[i] : v[i];
    }
}

/// Writes or adds at most `count` lanes.
template <typename Vector>
ALWAYS_INLINE void put(Vector v, float* to, std::int64_t count, bool accumulate = false) {
    if (count >= std::int64_t{sizeof v / sizeof *to}) [[likely]] {
        store(to, accumulate ? load<Vector>(to) + v : v);
    } else {
        put_part(v, to, count, accumulate);
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
