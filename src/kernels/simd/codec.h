#pragma once

// Packed rows to and from f32.

#include "kernels/simd/activations.h"
#include "kernels/simd/routines.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// Decodes a sub-block, which starts at element `at` of the codes. `scale(i)` and `minimum(i)` give those of
/// its element i.
template <Quantized F, typename Scale, typename Minimum>
ALWAYS_INLINE void decode_sub_block(const void* codes, int at, float* to, Scale scale, Minimum minimum) {
    using Sixteen [[gnu::vector_size(16)]] = std::uint8_t;
    UNROLLED for (int i = 0; i < 32; i += lanes) {
        const Sixteen centred =
            load<Sixteen>(codes, place(F::order, at + i / 16 * 16)) - std::uint8_t{F::zero};
        store(to + i, widen_bytes(as<Quad>(centred), i % 16 / lanes) * scale(i) - minimum(i));
    }
}

template <Super F>
ALWAYS_INLINE void decode_row(const std::byte* from, float* to, std::int64_t count, std::int64_t /*ahead*/) {
    const auto* block = reinterpret_cast<const typename F::Block*>(from);
    for (std::int64_t first = 0; first < count; first += super_block, ++block) {
        float factors[max(factor_count<F>, lanes)];
        store(factors, F::factors(*block));
        Words codes[super_block / width];
        read_codes<F>(*block, codes);
        for (int at = 0; at < super_block; at += 32) {
            decode_sub_block<F>(
                codes, at, to + first + at, [&](int i) { return factors[(at + i) / F::group]; },
                [&](int i) { return F::has_minimums ? factors[(super_block + at + i) / F::group] : 0; });
        }
    }
}

template <Small F>
ALWAYS_INLINE void decode_row(const std::byte* from, float* to, std::int64_t count, std::int64_t ahead) {
    const auto* row = reinterpret_cast<const typename F::Block*>(from);
    for (std::int64_t first = 0; first < count; first += run_elements<F>) {
        const Pair codes = codes_at<F>(row, first, count - first);
        UNROLLED for (int at = 0; at < run_elements<F>; at += 32) {
            const std::uint64_t element = first + at;
            if (at > 0 && first + at >= count) {
                break;
            }
            prefetch(row + element / F::Block::elements, ahead);
            decode_sub_block<F>(
                &codes, at, to + element, [&](int i) { return splat(scale_at<F>(row, element + i)); },
                [&](int /*i*/) {
                    if constexpr (F::has_minimums) {
                        return -splat(row[element / 32].m);
                    } else {
                        return 0.0F;
                    }
                });
        }
    }
}

template <Unquantized Scalar>
ALWAYS_INLINE void decode_row(const std::byte* from, float* to, std::int64_t count, std::int64_t ahead) {
    const auto* row = reinterpret_cast<const Scalar*>(from);
    for (std::int64_t i = 0; i < count; i += lanes) {
        prefetch(row + i, ahead);
        put(widen(row + i, count - i), to + i, count - i);
    }
}

template <typename F>
void decode(const Matrix& from, float* to, std::int64_t stride) {
    const Matrix matrix = from;
    for (std::int64_t i = 0; i < matrix.rows; ++i) {
        decode_row<F>(matrix.data + i * matrix.stride, to + i * stride, matrix.columns,
                      matrix.ahead + i * matrix.drift);
    }
}

ALWAYS_INLINE void narrow(Floats v, Bfloat* to) {
    narrow(round_to_bfloat(v), to);
}

template <typename Scalar>
void encode(const float* from, std::byte* to, std::int64_t count) {
    auto* row = reinterpret_cast<Scalar*>(to);
    std::int64_t i = 0;
    for (; i + lanes <= count; i += lanes) {
        narrow(widen(from + i), row + i);
    }
    if (i < count) {
        Scalar rest[lanes];
        narrow(widen_part(from + i, count - i), rest);
        __builtin_memcpy(row + i, rest, (count - i) * sizeof(Scalar));
    }
}

template <>
inline void encode<Q8>(const float* from, std::byte* to, std::int64_t count) {
    auto* block = reinterpret_cast<BlockQ8*>(to);
    for (std::int64_t i = 0; i < count; i += 32, ++block) {
        Half d[lanes];
        narrow(splat(round_block<32>(from + i, block->q)), d);
        block->d = d[0];
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
