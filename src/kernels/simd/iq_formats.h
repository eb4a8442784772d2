#pragma once

// The quantized formats with a codebook.

#include "formats/iq_blocks.h"
#include "kernels/simd/formats.h"
#include "kernels/simd/grid_points.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// Nibbles in order, one for each lane. Eight lanes further on they come from `step` bytes further on.
ALWAYS_INLINE Words nibble_lanes(const std::uint8_t* from, std::int64_t step) {
    return splat_words(from, step) >> as<Words>(lane_numbers() % 8 * 4) & 15;
}

/// Fields of three bits, four from each 16 bits.
ALWAYS_INLINE Words triplet_lanes(const std::uint16_t* from) {
    return splat_words(from, 4) >> as<Words>(lane_numbers() % 4 * 3 + lane_numbers() / 4 % 2 * 16) & 7;
}

/// Any lanes after the first eight repeat them.
ALWAYS_INLINE Words as_lanes(Octet v) {
    return load_sub_blocks(&v, 0);
}

ALWAYS_INLINE Pair iq4_codes(Words bytes) {
    return look_up(splat_quad(BlockIQ4NL::codebook.at) ^ (byte_zero * 0x01010101U), nibbles(bytes));
}

struct IQ4NL : Description<BlockIQ4NL, ByteDot, byte_zero> {
    static constexpr bool common = true;

    ALWAYS_INLINE static Pair codes(const Block* blocks, std::int64_t count) {
        return iq4_codes(load_quads<sizeof(Block)>(blocks->low, count));
    }
};

struct IQ4XS : Description<BlockIQ4XS, ByteDot, byte_zero> {
    static constexpr bool common = true;
    static constexpr Order order = Order::paired;

    ALWAYS_INLINE static Words codes(const Block& block, int vector) {
        const Pair both = iq4_codes(load<Words>(block.low + vector / 2 * width));
        return vector % 2 == 0 ? both.front : both.back;
    }

    ALWAYS_INLINE static Factors<8> factors(const Block& block) {
        const Words high =
            (Words{} + load<std::uint32_t>(&block)) >> as<Words>(16 + lane_numbers() % 8 * 2) & 3;
        return {{to_floats(as<Ints>(nibble_lanes(block.scale_low, 0) | high << 4) - 32) * splat(block.d)}};
    }
};

// Below four bits, the formats differ in where they keep their signs and their steps.

ALWAYS_INLINE Octet signs_and_steps(const BlockIQ3XXS& block) {
    return load<Octet>(block.groups);
}

ALWAYS_INLINE Octet signs_and_steps(const BlockIQ2XXS& block) {
    return __builtin_shufflevector(load<Octet>(block.groups), load<Octet>(block.groups + 4), 1, 3, 5, 7, 9,
                                   11, 13, 15);
}

/// From seven signs in each byte. The eighth makes their number even.
ALWAYS_INLINE Octet with_parity(Octet seven) {
    Octet parity = seven ^ seven << 4;
    parity ^= parity << 2;
    parity ^= parity << 1;
    return seven | (parity & 0x80808080);
}

/// A bit for each element, which is set if it is negative.
template <typename Block>
ALWAYS_INLINE Octet signs_of(const Block& block) {
    if constexpr (requires { block.signs; }) {
        return load<Octet>(block.signs);
    } else if constexpr (requires { block.words; }) {
        const auto seven = [&](int first) {
            return _mm256_srli_epi16(load<__m256i>(block.words + first), 9);
        };
        return with_parity(
            as<Octet>(_mm256_permute4x64_epi64(_mm256_packus_epi16(seven(0), seven(16)), 0xd8)));
    } else {
        const Octet v = signs_and_steps(block);
        return with_parity((v & 0x7f) | (v << 1 & 0x7f00) | (v << 2 & 0x7f0000) | (v << 3 & 0x7f000000));
    }
}

/// The `step` of each group from `first` on.
template <typename Block>
ALWAYS_INLINE Words steps_of(const Block& block, int first) {
    if constexpr (requires { block.steps; }) {
        return nibble_lanes(block.steps + first / 2, Block::affine.group == 16 ? 4 : 0);
    } else if constexpr (requires { block.packed; }) {
        return triplet_lanes(block.packed + first / 4);
    } else if constexpr (requires { block.groups; }) {
        return as_lanes(signs_and_steps(block) >> 28);
    } else {
        return as_lanes(as<Octet>(_mm256_cvtepu16_epi32(load<__m128i>(block.high))) >> 12 & 7);
    }
}

/// The formats below four bits.
template <typename Block, typename Arithmetic, int Zero>
struct Grid : Description<Block, Arithmetic, Zero> {
    static constexpr int groups = super_block / Block::affine.group;

    struct Opened {
        Points<Block> points;
        Octet signs;
        const Block* block;
    };

    ALWAYS_INLINE static Opened open(const Block& block) {
        Opened opened;
        opened.block = &block;
        opened.points.find(block);
        if constexpr (requires { block.negative(0); }) {
            opened.signs = signs_of(block);
            asm("" : "+m"(opened.signs));  // Through memory, since loads are cheaper than extracting lanes.
        }
        return opened;
    }

    ALWAYS_INLINE static Factors<groups> factors(const Block& block) {
        Floats d;
        if constexpr (requires { block.d; }) {
            d = splat(block.d) * Block::unit;
        } else {
            d = splat(block.gather_d()) * Block::unit;
        }
        Factors<groups> result;
        UNROLLED for (int i = 0; i < result.parts; ++i) {
            result.part[i] = to_floats(as<Ints>(2 * steps_of(block, i * lanes) + 1)) * d;
        }
        return result;
    }
};

/// IQ2 and IQ3.
template <typename Block, typename Arithmetic = WideDot, int Zero = Block::affine.zero>
struct Signed : Grid<Block, Arithmetic, Zero> {
    ALWAYS_INLINE static Words codes(const typename Signed::Opened& opened, int vector) {
        const auto* signs = reinterpret_cast<const std::byte*>(&opened.signs) + vector * width / 8;
        return opened.points.codes(vector, signs, Zero);
    }
};

using IQ3S = Signed<BlockIQ3S, Dot, 15>;

template <typename Block>
struct OneBit : Grid<Block, Dot, 9> {
    /// Each sub-block has two bytes of `high`. They are read with the two before, as the block may end with
    /// them.
    ALWAYS_INLINE static Words codes(const typename OneBit::Opened& opened, int vector) {
        const auto* bytes = reinterpret_cast<const std::byte*>(opened.block);
        const Words high = splat_words(bytes + offsetof(Block, high) + 2 * sub_blocks * vector - 2, 2);
        const Ints bit = Block::affine.group == 32 ? Ints{} + 31 : lane_numbers() % 8 / 2 * 4 + 19;
        const auto lowered = as<Words>(as<Ints>(high << as<Words>(31 - bit)) >> 31);
        return opened.points.bytes(vector) << 3 | (~lowered & 0x02020202);
    }
};

}  // namespace ggml_openvino::kernels::KERNELS_ISA
