#pragma once

// What the kernels know of a quantized format. A weight is `scale * (code - zero)`, or `scale * code` with a
// minimum, where `group` weights share a scale and a minimum, and `code - zero` is at most `reach` in
// magnitude. Codes are read a vector at a time, in the format's `order`. Activations and panels follow it.
//
// A super-block is eight sub-blocks. `codes(open(block), i)` reads its ith vector. Its `factors` are a scale
// for each group, then, if it has minimums, what to subtract from each group.
//
// A small block is fewer, with the scale `d` or `scale(group)`, and perhaps a minimum `m` to add. If it is
// one sub-block, `codes(blocks, count)` reads a pair of vectors, of at most so many blocks.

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

/// In *paired* order, each of two vectors has half of a sub-block in each quad. Their products go into the
/// same sums, so half as many are left to scale and to add across lanes.
enum class Order : std::uint8_t {
    natural,
    paired,
    paired_by_parity,  ///< A pair of even sub-blocks comes before that of the odd ones between them.
};

/// Where an element of a super-block comes in that order.
ALWAYS_INLINE constexpr std::size_t place(Order order, std::size_t element) {
    const std::size_t s = element / 32;
    const std::size_t pair = order == Order::paired ? s / quads : s / (2 * quads) * 2 + s % 2;
    const std::size_t quad = (order == Order::paired ? s : s / 2) % quads;
    return order == Order::natural ? element
                                   : (2 * pair + element / 16 % 2) * width + 16 * quad + element % 16;
}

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

    static constexpr Order order = Block::elements == 32 ? Order::paired : Order::natural;

    /// What the vectors of a block have in common can be worked out here, once.
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): blocks lie in the weights.
    ALWAYS_INLINE static const Block& open(const Block& block) { return block; }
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

/// A *run* is the vectors whose products go into the same sums.
template <typename F>
constexpr int run_vectors = F::order == Order::natural ? 1 : 2;

template <typename F>
constexpr int run_elements = run_vectors<F> * width;

/// The run of vectors that starts at element `at` of a row, with `left` elements to go. A lone one is the
/// front.
template <Small F>
ALWAYS_INLINE Pair codes_at(const typename F::Block* row, std::uint64_t at, std::int64_t left) {
    constexpr int size = F::Block::elements;
    if constexpr (size == 32) {
        return F::codes(row + at / size, left / size);
    } else {
        return {F::codes(row[at / size], at % size / width), Words{}};
    }
}

template <Super F>
ALWAYS_INLINE void read_codes(const typename F::Block& block, Words (&codes)[super_block / width]) {
    const auto& opened = F::open(block);
    UNROLLED for (int i = 0; i < super_block / width; ++i) {
        codes[i] = F::codes(opened, i);
    }
}

/// The sums of a run of codes times the activations at `x`.
template <typename F>
ALWAYS_INLINE typename F::Dot::Sums dot(const Pair& codes, const std::int8_t* x) {
    const auto sums = F::Dot::add(typename F::Dot::Sums{}, codes.front, load<Words>(x));
    return run_vectors<F> == 1 ? sums : F::Dot::add(sums, codes.back, load<Words>(x, width));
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
