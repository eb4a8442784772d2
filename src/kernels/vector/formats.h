#pragma once

#include "kernels/vector/dot.h"

/// The quantized formats, each described once. A weight is `scale * (code - zero) - minimum`, where `group`
/// weights share a scale and a minimum, and `code - zero` is at most `reach` in magnitude.
///
/// A small block is one strip under the scale `d`, and `codes(block, step)` reads a vector of blocks that lie
/// `step` bytes apart. A super-block is eight strips, and `codes(block, strip)` reads a vector of them. Its
/// `factors` are 16 floats: a scale for each group, then the minimums if it has any.
namespace ggml_openvino::kernels::KERNELS_ISA {

/// Elements in a super-block. Activations and panels are laid out in spans of this many, whatever the format.
constexpr int span = 256;

template <typename F>
concept Quantized = requires { typename F::Block; };

/// `float`, `Half` and `Bfloat` describe themselves.
template <typename F>
concept Unquantized = !Quantized<F>;

template <typename F>
concept Super = Quantized<F> && F::Block::elements == span;

template <typename F>
concept Small = Quantized<F> && F::Block::elements == 32;

struct Factors {
    Floats part[16 / lanes];
};

/// From each byte of strip s, the `count` bits from bit `first + s * step` on, moved to bit `to`. All strips
/// must move the same way.
ALWAYS_INLINE Words field(Words v, int count, int first, int step, int to = 0) {
    const Words from = as<Words>(lane_numbers() / 8 * step + first);
    const Words moved = first >= to ? v >> (from - to) : v << (to - from);
    return moved & ((((1U << count) - 1) << to) * 0x01010101);
}

/// The low nibbles of 16 bytes, then their high ones.
ALWAYS_INLINE Words nibbles(const std::uint8_t* from, std::int64_t step) {
    return load_strips_doubled(from, step) >> as<Words>(lane_numbers() & 4) & 0x0f0f0f0f;
}

template <typename Storage, int Group, int Zero, int Reach, typename Arithmetic = Dot>
struct Description {
    using Block = Storage;
    using Dot = Arithmetic;
    static constexpr int group = Group;
    static constexpr int zero = Zero;
    static constexpr int reach = Reach;
    static constexpr bool has_minimums = requires(Block block) { block.dmin; };
};

struct Q8 : Description<BlockQ8, 32, ByteDot::zero, 128, ByteDot> {
    ALWAYS_INLINE static Words codes(const Block& block, std::int64_t step) {
        return load_strips(block.q, step) ^ (zero * 0x01010101U);
    }
};

struct Q4 : Description<BlockQ4, 32, 8, 8> {
    ALWAYS_INLINE static Words codes(const Block& block, std::int64_t step) {
        return nibbles(block.low, step);
    }
};

struct Q5 : Description<BlockQ5, 32, 16, 16> {
    ALWAYS_INLINE static Words codes(const Block& block, std::int64_t step) {
        return add_fifth_bits(nibbles(block.low, step), block.high, step);
    }
};

template <typename Block, int Reach>
struct WithMinimums : Description<Block, 32, 0, Reach> {
    ALWAYS_INLINE static Words low_bits(const Block& block, int strip) {
        return field(load_strips(block.low + strip / 2 * 32, 0), 4, strip % 2 * 4, 4);
    }

    ALWAYS_INLINE static Factors factors(const Block& block) {
        const auto header = load<Quad>(&block);
        const Quad low = pick<1, 3, 2, 3>(header) >> Quad{0, 0, 0, 4};
        const Quad high = pick<1, 1, 2, 2>(header) >> 2;
        const Quad bytes = (low & Quad{0x3f3f3f3f, 0x0f0f0f0f, 0x3f3f3f3f, 0x0f0f0f0f}) |
                           (high & Quad{0, 0x30303030, 0, 0x30303030});
        const Floats d = widen_pair(header);
        Factors result;
        UNROLLED for (int i = 0; i < 16 / lanes; ++i) {
            result.part[i] = widen_bytes(bytes, i) * permute(d, lane_numbers() / 8 + i);
        }
        return result;
    }
};

struct Q4K : WithMinimums<BlockQ4K, 15> {
    ALWAYS_INLINE static Words codes(const Block& block, int strip) { return low_bits(block, strip); }
};

struct Q5K : WithMinimums<BlockQ5K, 31> {
    ALWAYS_INLINE static Words codes(const Block& block, int strip) {
        return low_bits(block, strip) | field(load_strips(block.high, 0), 1, strip, 1, 4);
    }
};

struct Q6K : Description<BlockQ6K, 16, 32, 32> {
    ALWAYS_INLINE static Words codes(const Block& block, int strip) {
        const Words low = load_strips(block.low + strip / 4 * 64 + strip % 2 * 32, 32);
        const Words high = load_strips(block.high + strip / 4 * 32, 0);
        return field(low, 4, strip / 2 % 2 * 4, 0) | field(high, 2, strip % 4 * 2, 2, 4);
    }

    ALWAYS_INLINE static Factors factors(const Block& block) {
        const Floats d = splat(block.d);
        Factors result;
        UNROLLED for (int i = 0; i < 16 / lanes; ++i) {
            result.part[i] = widen_bytes(load<Quad>(block.scale), i) * d;
        }
        return result;
    }
};

/// The step for reading small blocks with `left` elements to go. A lone last block is read into every strip.
template <Small F>
constexpr std::int64_t block_step(std::int64_t left) {
    return left >= width ? sizeof(typename F::Block) : 0;
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
