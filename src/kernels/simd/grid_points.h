#pragma once

// Looks up the points of the formats below four bits, in one of two ways, since gathers are slow on most
// CPUs. `find` does what serves a whole block. After that, `codes` gives a vector of its elements, each
// negated if it has a bit in `signs`, plus `zero`.

#include <type_traits>
#include <utility>

#include "formats/iq_blocks.h"
#include "kernels/simd/simd.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

constexpr int shorts = 2 * lanes;

ALWAYS_INLINE Shorts short_numbers() {
    return as<Shorts>(lane_numbers() * 0x00020002 + 0x00010000);
}

template <typename Block>
constexpr int point_bytes = sizeof *Block::codebook.at;

template <typename Block>
constexpr int codebook_size = sizeof Block::codebook.at / point_bytes<Block>;

/// The indices of the points from `first` on.
template <typename Block>
ALWAYS_INLINE Shorts indices_of(const Block& block, int first) {
    if constexpr (requires { block.words; }) {
        return load<Shorts>(block.words + first) & (codebook_size<Block> - 1);
    } else if constexpr (requires { block.high; }) {
        // Each 16 bits of `high` have a field for several points. Multiplying shifts each lane by its own
        // count.
        constexpr std::uint16_t bits = __builtin_ctz(codebook_size<Block>) - 8;
        constexpr std::uint16_t fields = 2 * Block::elements / point_bytes<Block> / sizeof block.high;
        constexpr std::uint16_t pitch = std::is_same_v<Block, BlockIQ1M> ? 4 : bits;
        const Shorts point = short_numbers() + static_cast<std::uint16_t>(first);
        const auto high =
            as<Shorts>(shuffle(splat_quad(block.high), as<Words>(point / fields * 0x0202 + 0x0100)));
        const Shorts raised = high * ((Shorts{} + std::uint16_t{0x10000 >> bits}) >> point % fields * pitch);
        return load_bytes_as_shorts(block.low + first) | (raised >> (8 - bits) & 0xff00);
    } else if constexpr (requires { block.low; }) {
        return load_bytes_as_shorts(block.low + first);
    } else {
        const Floats low = permute(load<Floats>(block.groups + first / 4), 2 * lane_numbers());
        return load_bytes_as_shorts(&low);
    }
}

/// With a scalar load for each point. That leaves no room for other scalar work, so indices that come in two
/// parts are put together in vectors first.
template <typename Block>
struct LoadedPoints {
    static constexpr int count = Block::elements / point_bytes<Block>;
    static constexpr bool in_parts = requires(Block block) { block.high; };

    Shorts indices[in_parts ? count / shorts : 1];
    const Block* block;

    ALWAYS_INLINE void find(const Block& in) {
        block = &in;
        if constexpr (in_parts) {
            UNROLLED for (int i = 0; i < count; i += shorts) {
                indices[i / shorts] = indices_of(in, i);
            }
            asm("" : "+m"(indices));  // Through memory, since loads are cheaper than extracting lanes.
        }
    }

    /// The elements as the codebook has them.
    [[nodiscard]] ALWAYS_INLINE Words bytes(int vector) const {
        return bytes(vector * width / point_bytes<Block>,
                     std::make_integer_sequence<int, width / point_bytes<Block>>());
    }

    [[nodiscard]] ALWAYS_INLINE Words codes(int vector, const void* signs, std::uint8_t zero) const {
        const auto mask = as<Bytes>(add_where(Words{}, 0xff, signs));
        return as<Words>((as<Bytes>(bytes(vector)) ^ mask) - mask + zero);
    }

private:
    template <int... I>
    [[nodiscard]] ALWAYS_INLINE Words bytes(int first, std::integer_sequence<int, I...> /*unused*/) const {
        const auto point = [&](int i) __attribute__((always_inline)) {
            return Block::codebook.at[in_parts ? load<std::uint16_t>(indices, 2 * i) : block->point(i)];
        };
        if constexpr (point_bytes<Block> == 8) {
            return as<Words>(Longs{point(first + I)...});
        } else {
            return Words{point(first + I)...};
        }
    }
};

#if KERNELS_WIDTH == 64

template <int Size>
ALWAYS_INLINE Native look_up(const std::uint16_t* table, Native indices) {
    if constexpr (Size == 2 * shorts) {
        return _mm512_permutex2var_epi16(load<Native>(table), indices, load<Native>(table + shorts));
    } else {
        return _mm512_mask_blend_epi16(_mm512_test_epi16_mask(indices, _mm512_set1_epi16(Size / 2)),
                                       look_up<Size / 2>(table, indices),
                                       look_up<Size / 2>(table + Size / 2, indices));
    }
}

/// With permutations of the packed codebook, each of which serves 32 points.
template <typename Block>
struct PermutedPoints {
    static constexpr int count = Block::elements / point_bytes<Block>;

    Native packed[count / shorts];

    ALWAYS_INLINE void find(const Block& in) {
        UNROLLED for (int i = 0; i < count; i += shorts) {
            packed[i / shorts] =
                look_up<codebook_size<Block>>(Block::codebook.packed, as<Native>(indices_of(in, i)));
        }
    }

    [[nodiscard]] ALWAYS_INLINE Words codes(int vector, const void* signs, std::uint8_t zero) const {
        const auto levels = as<Bytes>(splat_quad(Block::codebook.levels)) + zero;
        return shuffle(as<Words>(levels), add_where(fields(vector), 8, signs));
    }

private:
    [[nodiscard]] ALWAYS_INLINE Words fields(int vector) const {
        constexpr std::uint16_t bits = Block::codebook.field_bits;
        constexpr std::uint16_t each = point_bytes<Block> / 2;
        const int first = vector * shorts / each;
        const Shorts point = short_numbers() / each + static_cast<std::uint16_t>(first % shorts);
        const auto spread = as<Shorts>(_mm512_permutexvar_epi16(as<Native>(point), packed[first / shorts]));
        return as<Words>(spread >> short_numbers() % each * bits) & ((1U << bits) - 1) * 0x01010101;
    }
};

/// The permutations grow in number with the codebook. At 1,024 points, loads are as fast.
template <typename Block>
using Points = std::conditional_t<codebook_size<Block> <= 512, PermutedPoints<Block>, LoadedPoints<Block>>;

#else

template <typename Block>
using Points = LoadedPoints<Block>;

#endif

}  // namespace ggml_openvino::kernels::KERNELS_ISA
