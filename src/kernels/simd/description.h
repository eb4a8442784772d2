#pragma once

// What the kernels know of a quantized format. A weight is `scale * (code - zero)`, or `scale * code` with a
// minimum, where `group` weights share a scale and a minimum, and `code - zero` is at most `reach` in
// magnitude. `codes(block, sub_block)` reads a vector of codes from that sub-block on.
//
// A super-block is eight sub-blocks. Its `factors` are a scale for each group, then, if it has minimums, what
// to subtract from each group. If each sub-block's scale is `d` times an unsigned byte, its `multipliers` may
// start with those.
//
// A small block is fewer, with the scale `d` or `scale(group)`, and perhaps a minimum `m` to add. If it is
// one sub-block, `codes(block, step)` reads a vector of blocks that lie `step` bytes apart.

#include "kernels/simd/dot.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// Elements in a super-block. Activations and panels are laid out in super-blocks of this many, whatever the
/// format.
constexpr int super_block = 256;

template <typename F>
concept Quantized = requires { typename F::Block; };

/// `float`, `Half`, `Bfloat` and `Fp8` describe themselves.
template <typename F>
concept Unquantized = !Quantized<F>;

template <typename F>
concept Super = Quantized<F> && F::Block::elements == super_block;

template <typename F>
concept Small = Quantized<F> && F::Block::elements < super_block;

/// Naming a zero for a block whose affine form has a minimum says that `codes` has taken the minimum in.
template <typename Storage, typename Arithmetic = Dot, int Zero = Storage::affine.zero>
struct Description {
    using Block = Storage;
    using Dot = Arithmetic;
    static constexpr int group = min(Block::affine.group, 32);
    static constexpr int zero = Zero;
    static constexpr bool has_minimums = Block::affine.has_minimum && zero == 0;
    static constexpr int reach = max(zero, (1 << Block::affine.bits) - 1 - zero);

    /// Worth unrolling in full, which takes several times as long to compile.
    static constexpr bool common = false;
};

/// How many floats describe a super-block.
template <typename F>
constexpr int factor_count = super_block / F::group * (F::has_minimums ? 2 : 1);

/// Lanes past the count are finite if the others are.
template <int Count>
struct Factors {
    static constexpr int parts = (Count + lanes - 1) / lanes;
    Floats part[parts];
};

/// The step for reading small blocks with `left` elements to go. A lone last block is read into every
/// sub-block.
template <Small F>
constexpr std::int64_t block_step(std::int64_t left) {
    return left >= width ? sizeof(typename F::Block) : 0;
}

/// The vector of codes from element `at` of a row on.
template <Small F>
ALWAYS_INLINE Words codes_at(const typename F::Block* row, std::uint64_t at, std::int64_t step) {
    constexpr int size = F::Block::elements;
    return F::codes(row[at / size], size == 32 ? step : at % size / 32);
}

/// The scale of element `at` of a row: a `Half` or a float.
template <Small F>
ALWAYS_INLINE auto scale_at(const typename F::Block* row, std::uint64_t at) {
    constexpr int size = F::Block::elements;
    if constexpr (requires { row->d; }) {
        return row[at / size].d;
    } else {
        return row[at / size].scale(at % size / F::group);
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
