#pragma once

// The quantized formats that need no codebook.

#include "formats/fp4_blocks.h"
#include "kernels/simd/description.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// From each byte of sub-block s, the `count` bits from bit `first + s * step` on, moved to bit `to`. All
/// sub-blocks must move the same way.
ALWAYS_INLINE Words field(Words v, int count, int first, int step, int to = 0) {
    const Words from = as<Words>(lane_numbers() / 8 * step + first);
    const Words moved = first >= to ? v >> (from - to) : v << (to - from);
    return moved & ((((1U << count) - 1) << to) * 0x01010101);
}

/// The low nibbles, and the high ones.
ALWAYS_INLINE Pair nibbles(Words v) {
    return {v & 0x0f0f0f0f, v >> 4 & 0x0f0f0f0f};
}

ALWAYS_INLINE Pair look_up(Words table, const Pair& indices) {
    return {shuffle(table, indices.front), shuffle(table, indices.back)};
}

/// Bit pairs in runs of 32.
ALWAYS_INLINE Words bit_pairs(const std::uint8_t* from, int vector) {
    const int sub_block = vector * sub_blocks;
    return field(load_sub_blocks(from + sub_block / 4 * 32, 0), 2, sub_block % 4 * 2, 2);
}

/// `d` times each of 16 signed bytes.
ALWAYS_INLINE Factors<16> scale_bytes(Quad bytes, Half d) {
    const Floats scale = splat(d);
    Factors<16> result;
    UNROLLED for (int i = 0; i < 16 / lanes; ++i) {
        result.part[i] = widen_bytes(bytes, i) * scale;
    }
    return result;
}

struct Q8 : Description<BlockQ8, ByteDot, byte_zero> {
    static constexpr bool common = true;

    ALWAYS_INLINE static Pair codes(const Block* blocks, std::int64_t count) {
        return {load_quads<sizeof(Block)>(blocks->q, count) ^ (zero * 0x01010101U),
                load_quads<sizeof(Block)>(blocks->q + 16, count) ^ (zero * 0x01010101U)};
    }
};

template <typename Block>
struct FourBits : Description<Block> {
    static constexpr bool common = !Block::affine.has_minimum;

    ALWAYS_INLINE static Pair codes(const Block* blocks, std::int64_t count) {
        return nibbles(load_quads<sizeof(Block)>(blocks->low, count));
    }
};

template <typename Block>
struct FiveBits : FourBits<Block> {
    ALWAYS_INLINE static Pair codes(const Block* blocks, std::int64_t count) {
        const Pair low = FourBits<Block>::codes(blocks, count);
        const Words heads = load_quads<sizeof(Block)>(blocks, count);
        const Words first = (each_quad(0, 0, 1, 1) + std::uint32_t{offsetof(Block, high)}) * 0x01010101;
        return {add_where(low.front, 16, shuffle(heads, first)),
                add_where(low.back, 16, shuffle(heads, first + 0x02020202))};
    }
};

struct MXFP4 : FourBits<BlockMXFP4> {
    ALWAYS_INLINE static Pair codes(const Block* blocks, std::int64_t count) {
        return look_up(splat_quad(fp4_codes.at), FourBits::codes(blocks, count));
    }
};

struct Q1 : Description<BlockQ1> {
    ALWAYS_INLINE static Words codes(const Block& block, std::int64_t vector) {
        return add_where(Words{}, 2, block.bits + vector * width / 8);
    }
};

struct Q2 : Description<BlockQ2> {
    ALWAYS_INLINE static Words codes(const Block& block, std::int64_t vector) {
        const Words bytes = load_bytes(block.low + vector * lanes);
        const Words halves = bytes | bytes << 12;
        return (halves | halves << 6) & 0x03030303;
    }
};

struct NVFP4 : Description<BlockNVFP4> {
    ALWAYS_INLINE static Words codes(const Block& block, std::int64_t vector) {
        const Ints lane = lane_numbers();
        const auto bytes = as<Floats>(load_sub_blocks_doubled(block.low + vector * width / 2, 16));
        const auto doubled = as<Words>(permute(bytes, (lane & 9) | (lane & 4) >> 1));
        return shuffle(splat_quad(fp4_codes.at), doubled >> as<Words>((lane & 2) << 1) & 0x0f0f0f0f);
    }
};

template <typename Block>
struct Ternary : Description<Block> {
    ALWAYS_INLINE static Factors<8> factors(const Block& block) { return {{splat(block.d)}}; }
};

struct TQ1 : Ternary<BlockTQ1> {
    /// Multiplying a fraction by a power of 3 brings a later digit to the front.
    ALWAYS_INLINE static Words codes(const Block& block, int vector) {
        const Ints word = lane_numbers() + lanes * vector;  // The block's codes fill 40, 20 and 4 words.
        const Words later = word < 60 ? splat_quad(block.middle) : splat_words(block.last, 0);
        const auto fractions = as<Shorts>(word < 40 ? load_sub_blocks(block.first, 0) : later);
        const Ints digit = word < 40 ? word / 8 : word < 60 ? word / 4 - 10 : word - 60;
        Words powers = Words{} + 0x00010001;
        UNROLLED for (int i = 0; i < 4; ++i) {
            powers = digit > i ? powers * 3 : powers;
        }
        const Shorts even = fractions * as<Shorts>(powers) & 0x00ff;
        const auto shifted = as<Bytes>(even | (fractions & 0xff00) * as<Shorts>(powers));
        return as<Words>(-(shifted > 256 / 3) - (shifted > 512 / 3));
    }
};

struct TQ2 : Ternary<BlockTQ2> {
    ALWAYS_INLINE static Words codes(const Block& block, int vector) { return bit_pairs(block.low, vector); }
};

struct Q2K : Description<BlockQ2K> {
    ALWAYS_INLINE static Words codes(const Block& block, int vector) { return bit_pairs(block.low, vector); }

    ALWAYS_INLINE static Factors<32> factors(const Block& block) {
        const auto packed = load<Quad>(block.packed);
        const Factors<16> scales = scale_bytes(packed & 0x0f0f0f0f, block.d);
        const Factors<16> minimums = scale_bytes(packed >> 4 & 0x0f0f0f0f, block.dmin);
        Factors<32> result;
        UNROLLED for (int i = 0; i < 16 / lanes; ++i) {
            result.part[i] = scales.part[i];
            result.part[16 / lanes + i] = minimums.part[i];
        }
        return result;
    }
};

struct Q3K : Description<BlockQ3K> {
    ALWAYS_INLINE static Words codes(const Block& block, int vector) {
        return bit_pairs(block.low, vector) |
               field(load_sub_blocks(block.high, 0), 1, vector * sub_blocks, 1, 2);
    }

    ALWAYS_INLINE static Factors<16> factors(const Block& block) {
        const auto words = load<Quad>(&block, offsetof(Block, d) - sizeof(Quad));
        const Quad low = pick<1, 2, 1, 2>(words) >> Quad{0, 0, 4, 4} & 0x0f0f0f0f;
        const Quad high = pick<3, 3, 3, 3>(words) >> Quad{0, 2, 4, 6} << 4 & 0x30303030;
        // Takes 32 off each byte as 96 - 128, which borrows nothing from the next.
        return scale_bytes(((low | high) + 0x60606060) ^ 0x80808080, block.d);
    }
};

template <typename Block>
struct WithMinimums : Description<Block> {
    static constexpr bool common = true;
    static constexpr Order order = Order::paired_by_parity;

    ALWAYS_INLINE static Words low_bits(const Block& block, int vector) {
        const Pair bytes = unzip_quads(block.low + vector / 4 * 2 * width);
        return (vector % 2 == 0 ? bytes.front : bytes.back) >> vector / 2 % 2 * 4 & 0x0f0f0f0f;
    }

    /// From a block's first 16 bytes in each quad: its eight scales and eight minimums, a byte each.
    ALWAYS_INLINE static Words multipliers(Words heads) {
        const Words low = pick<1, 3, 2, 3>(heads, heads) >> each_quad(0, 0, 0, 4);
        const Words high = pick<1, 1, 2, 2>(heads, heads) >> 2;
        return (low & each_quad(0x3f3f3f3f, 0x0f0f0f0f, 0x3f3f3f3f, 0x0f0f0f0f)) |
               (high & each_quad(0, 0x30303030, 0, 0x30303030));
    }

    /// From the same: `d` and `dmin`, twice.
    ALWAYS_INLINE static Floats units(Words heads) {
        const Floats halves = permute(as<Floats>(heads), lane_numbers() / 2 * 4);
        return widen(reinterpret_cast<const Half*>(&halves));
    }

    ALWAYS_INLINE static Factors<16> factors(const Block& block) {
        const Words heads = splat_quad(&block);
        const Words bytes = multipliers(heads);
        Factors<16> result;
        UNROLLED for (int i = 0; i < 16 / lanes; ++i) {
            result.part[i] =
                widen_bytes(load<Quad>(&bytes), i) * permute(units(heads), lane_numbers() / 8 + i);
        }
        return result;
    }
};

struct Q4K : WithMinimums<BlockQ4K> {
    ALWAYS_INLINE static Words codes(const Block& block, int vector) { return low_bits(block, vector); }
};

struct Q5K : WithMinimums<BlockQ5K> {
    ALWAYS_INLINE static Words codes(const Block& block, int vector) {
        const auto sub_block = as<Words>((lane_numbers() / 4 + vector / 4 * quads) * 2 + vector / 2 % 2);
        const Words high = splat_quad(block.high + vector % 2 * 16) >> sub_block << 4;
        return low_bits(block, vector) | (high & 0x10101010);
    }
};

struct Q6K : Description<BlockQ6K> {
    static constexpr bool common = true;

    ALWAYS_INLINE static Words codes(const Block& block, int vector) {
        const int sub_block = vector * sub_blocks;
        const Words low = load_sub_blocks(block.low + sub_block / 4 * 64 + sub_block % 2 * 32, 32);
        const Words high = load_sub_blocks(block.high + sub_block / 4 * 32, 0);
        return field(low, 4, sub_block / 2 % 2 * 4, 0) | field(high, 2, sub_block % 4 * 2, 2, 4);
    }

    ALWAYS_INLINE static Factors<16> factors(const Block& block) {
        return scale_bytes(load<Quad>(block.scale), block.d);
    }
};

}  // namespace ggml_openvino::kernels::KERNELS_ISA
