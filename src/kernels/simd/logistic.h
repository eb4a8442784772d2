#pragma once

// The sigmoid and the activations that are made of it, over a row of f32.

#include "kernels/simd/routines.h"
#include "kernels/simd/simd.h"
#include "kernels/simd/softmax.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

inline void logistic(const Logistic& function, const float* x, const float* factors, float* result,
                     std::int64_t count) {
    const auto [slope, cubic, times_x] = function;
    for (std::int64_t i = 0; i < count; i += lanes) {
        const Floats value = widen(x + i, count - i);
        // The square of a large number is infinite, which a factor of 0 would make NaN.
        const Floats argument = value * (cubic != 0 ? slope + cubic * value * value : splat(slope));
        // This exponential cannot overflow.
        const Floats decay = exp(-abs(argument));
        const Floats open = (argument < 0 ? decay : splat(1.0F)) / (1 + decay);
        const Floats y = times_x ? value * open : open;
        put(factors != nullptr ? y * widen(factors + i, count - i) : y, result + i, count - i);
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
