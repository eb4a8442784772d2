#pragma once

// SwiGLU over a row of f32.

#include "kernels/simd/simd.h"
#include "kernels/simd/softmax.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

inline void swiglu(const float* gate, const float* linear, float* result, std::int64_t count) {
    for (std::int64_t i = 0; i < count; i += lanes) {
        const Floats x = widen(gate + i, count - i);
        // The sigmoid, from an exponential that cannot overflow.
        const Floats decay = exp(-abs(x));
        const Floats open = (x < 0 ? decay : splat(1.0F)) / (1 + decay);
        put(x * open * widen(linear + i, count - i), result + i, count - i);
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
