#pragma once

// The GEMM for BF16 weights with AVX-512 BF16, whose dot product takes two numbers from each lane. A pair is
// as large as a float, so the panels and the tiles are those of F32.

#include "kernels/simd/pv_product.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

#ifdef __AVX512VNNI__

enum class BfloatPair : std::uint32_t {};

ALWAYS_INLINE Floats widen(const BfloatPair* from) {
    return load<Floats>(from);
}

/// In assembly, so that nothing else in this instruction set comes to need the extension.
template <>
ALWAYS_INLINE Floats multiply_add<BfloatPair>(Floats a, Floats b, Floats sums) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
}

/// Returns false, having done nothing, unless the batch and the size allow it.
inline bool gemm_in_pairs(Matrix weights, const Batch& batch, std::byte* panel) {
    if (!batch.bf16_dots || weights.columns % (2 * lanes) != 0) {
        return false;
    }
    weights.columns /= 2;
    for_each_panel<float>(weights, panel, [&](const Matrix& rows, std::int64_t top, std::int64_t first) {
        Words pairs[pv_inputs][panel_depth / lanes];
        const std::byte* inputs[pv_inputs];
        for (std::int64_t t = 0; t < batch.count; t += pv_inputs) {
            const std::int64_t count = min(pv_inputs, batch.count - t);
            for (std::int64_t i = 0; i < count; ++i) {
                const auto* x = reinterpret_cast<const Words*>(batch.inputs[t + i]) + 2 * first / lanes;
                for (std::int64_t v = 0; v < rows.rows / lanes; ++v, x += 2) {
                    pairs[i][v] = permute(x[0], x[1], 2 * lane_numbers()) >> 16 |
                                  permute(x[0], x[1], 2 * lane_numbers() + 1);
                }
                inputs[i] = reinterpret_cast<const std::byte*>(pairs[i]);
            }
            pv_product_from<BfloatPair>(
                rows, 0,
                {inputs, batch.outputs + t, count, batch.first_output + top, batch.accumulate || first > 0});
        }
    });
    return true;
}

#else

inline bool gemm_in_pairs(const Matrix& /*weights*/, const Batch& /*batch*/, std::byte* /*panel*/) {
    return false;
}

#endif

}  // namespace ggml_openvino::kernels::KERNELS_ISA
