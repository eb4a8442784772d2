#pragma once

// The quantized formats with a codebook.

#include <utility>

#include "formats/iq_blocks.h"
#include "kernels/simd/formats.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// Nibbles in order, one for each lane. Eight lanes further on they come from `step` bytes further on.
ALWAYS_INLINE Ints nibble_lanes(const std::uint8_t* from, std::int64_t step) {
    return as<Ints>(splat_words(from, step)) >> lane_numbers() % 8 * 4 & 15;
}

ALWAYS_INLINE Words iq4_codes(const std::uint8_t* from, std::int64_t step) {
    return shuffle(splat_quad(BlockIQ4NL::codebook.at) ^ (byte_zero * 0x01010101U), nibbles(from, step));
}

struct IQ4NL : Description<BlockIQ4NL, ByteDot, byte_zero> {
    ALWAYS_INLINE static Words codes(const Block& block, std::int64_t step) {
        return iq4_codes(block.low, step);
    }
};

struct IQ4XS : Description<BlockIQ4XS, ByteDot, byte_zero> {
    ALWAYS_INLINE static Words codes(const Block& block, int sub_block) {
        return iq4_codes(block.low + 16 * sub_block, 16);
    }

    ALWAYS_INLINE static Factors<8> factors(const Block& block) {
        const Ints high = (Ints{} + load<std::uint16_t>(block.scale_high)) >> lane_numbers() * 2 & 3;
        return {{to_floats((nibble_lanes(block.scale_low, 0) | high << 4) - 32) * splat(block.d)}};
    }
};

// Each of these builds a vector from `first` on, a scalar load for each element. Gathers are slower on most
// CPUs.

template <typename Vector, typename Block, int... I>
ALWAYS_INLINE Words gather_points(const Block& block, int first,
                                  std::integer_sequence<int, I...> /*unused*/) {
    return as<Words>(Vector{Block::codebook.at[block.point(first + I)]...});
}

template <int... I>
ALWAYS_INLINE Words gather_words(const std::uint32_t* table, Words places,
                                 std::integer_sequence<int, I...> /*unused*/) {
    // Through memory, since loads are cheaper than extracting lanes.
    const void* stored = &places;
    asm("" : "+r"(stored) : "m"(places));
    return Words{table[load<std::uint32_t>(stored, 4 * I)]...};
}

template <typename Block, int... I>
ALWAYS_INLINE Words gather_signs(const Block& block, int first, std::integer_sequence<int, I...> /*unused*/) {
    return as<Words>(Longs{block.negative(first + I)...});
}

template <typename Block, int... I>
ALWAYS_INLINE Ints gather_steps(const Block& block, int first, std::integer_sequence<int, I...> /*unused*/) {
    return Ints{block.step(first + I)...};
}

template <int Count>
constexpr std::make_integer_sequence<int, Count> indices;

/// The formats below four bits.
template <typename Block, typename Arithmetic, int Zero>
struct Grid : Description<Block, Arithmetic, Zero> {
    static constexpr int groups = super_block / Block::affine.group;

    ALWAYS_INLINE static Words points(const Block& block, int sub_block) {
        if constexpr (sizeof *Block::codebook.at == 8) {
            return gather_points<Longs>(block, 4 * sub_block, indices<lanes / 2>);
        } else if constexpr (requires { block.high; }) {
            // Joining a ninth bit to each of so many indices takes too long one by one.
            const Words high = Words{} + load<std::uint16_t>(&block, offsetof(Block, high) + sub_block);
            const Words places =
                load_bytes(block.low + 8 * sub_block) | (high << as<Words>(16 - lane_numbers()) >> 8 & 256);
            return gather_words(Block::codebook.at, places, indices<lanes>);
        } else {
            return gather_points<Words>(block, 8 * sub_block, indices<lanes>);
        }
    }

    ALWAYS_INLINE static Ints steps(const Block& block, int part) {
        if constexpr (requires { block.steps; }) {
            return nibble_lanes(block.steps + 4 * part, groups > 8 ? 4 : 0);
        } else {
            return gather_steps(block, part * lanes, indices<min(groups, lanes)>);
        }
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
            result.part[i] = to_floats(2 * steps(block, i) + 1) * d;
        }
        return result;
    }
};

/// IQ2 and IQ3.
template <typename Block, typename Arithmetic = WideDot, int Zero = Block::affine.zero>
struct Signed : Grid<Block, Arithmetic, Zero> {
    ALWAYS_INLINE static Words negative(const Block& block, int sub_block) {
        if constexpr (requires { block.signs; }) {
            return add_where(Words{}, 0xff, block.signs + 4 * sub_block, 4);
        } else {
            return gather_signs(block, 4 * sub_block, indices<lanes / 2>);
        }
    }

    ALWAYS_INLINE static Words codes(const Block& block, int sub_block) {
        const auto mask = as<Bytes>(negative(block, sub_block));
        return as<Words>((as<Bytes>(Signed::points(block, sub_block)) ^ mask) - mask + std::uint8_t{Zero});
    }
};

using IQ3S = Signed<BlockIQ3S, Dot, 15>;

template <typename Block>
struct OneBit : Grid<Block, Dot, 9> {
    /// Each sub-block has two bytes of `high`. They are read with the two before, as the block may end with
    /// them.
    ALWAYS_INLINE static Words codes(const Block& block, int sub_block) {
        const auto* bytes = reinterpret_cast<const std::byte*>(&block);
        const Words high = splat_words(bytes + offsetof(Block, high) + 2 * sub_block - 2, 2);
        const Ints bit = Block::affine.group == 32 ? Ints{} + 31 : lane_numbers() % 8 / 2 * 4 + 19;
        const auto lowered = as<Words>(as<Ints>(high << as<Words>(31 - bit)) >> 31);
        return OneBit::points(block, sub_block) << 3 | (~lowered & 0x02020202);
    }
};

}  // namespace ggml_openvino::kernels::KERNELS_ISA
