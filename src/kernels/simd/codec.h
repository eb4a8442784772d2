#pragma once

// Packed rows to and from f32.

#include "kernels/simd/activations.h"
#include "kernels/simd/routines.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// Decodes the first `count` of a vector of codes. `scale(i)` and `minimum(i)` give those of element i.
template <Quantized F, typename Scale, typename Minimum>
ALWAYS_INLINE void decode_codes(Words codes, float* to, std::int64_t count, Scale scale, Minimum minimum) {
    const Bytes centred = as<Bytes>(codes) - std::uint8_t{F::zero};
    UNROLLED for (int i = 0; i < width; i += lanes) {
        if (i < count) {
            store(to + i,
                  widen_bytes(load<Quad>(&centred, i / 16 * 16), i % 16 / lanes) * scale(i) - minimum(i));
        }
    }
}

template <Super F>
ALWAYS_INLINE void decode_row(const std::byte* from, float* to, std::int64_t count, std::int64_t /*ahead*/) {
    const auto* block = reinterpret_cast<const typename F::Block*>(from);
    for (std::int64_t first = 0; first < count; first += super_block, ++block) {
        float factors[max(factor_count<F>, lanes)];
        store(factors, F::factors(*block));
        UNROLLED for (int at = 0; at < super_block; at += width) {
            decode_codes<F>(
                F::codes(*block, at / 32), to + first + at, width,
                [&](int i) { return factors[(at + i) / F::group]; },
                [&](int i) { return F::has_minimums ? factors[(super_block + at + i) / F::group] : 0; });
        }
    }
}

template <Small F>
ALWAYS_INLINE void decode_row(const std::byte* from, float* to, std::int64_t count, std::int64_t ahead) {
    const auto* row = reinterpret_cast<const typename F::Block*>(from);
    for (std::int64_t at = 0; at < count; at += width) {
        const auto* block = row + static_cast<std::uint64_t>(at) / F::Block::elements;
        const std::uint64_t within = static_cast<std::uint64_t>(at) % F::Block::elements;
        prefetch(block, ahead);
        decode_codes<F>(
            codes_at<F>(block, within, block_step<F>(count - at)), to + at, count - at,
            [&](int i) { return splat(scale_at<F>(block, within + i)); },
            [&]([[maybe_unused]] int i) {
                if constexpr (F::has_minimums) {
                    return -splat(block[i / 32].m);
                } else {
                    return 0.0F;
                }
            });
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
    const auto bits = as<Words>(v);
    const Words rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    narrow(as<Ints>(abs(v)) > 0x7f800000 ? bits >> 16 | 0x40 : rounded, to);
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
