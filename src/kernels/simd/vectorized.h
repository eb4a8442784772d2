#pragma once

// A loop that the compiler can vectorize is written once, in plain C++, and is compiled here a second time.
// Such loops wait for the caches, so vectors beyond AVX2's would add nothing.

#include "kernels/simd/isa.h"

namespace ggml_openvino::kernels {

template <typename Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Body& body) {
    body();
}

/// Calls `body`, with all that is inlined into it compiled for the instruction set.
template <typename Body>
void vectorized(Isa isa, const Body& body) {
    isa >= Isa::avx2 ? with_avx2(body) : body();
}

}  // namespace ggml_openvino::kernels
