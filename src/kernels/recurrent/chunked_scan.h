#pragma once

// The chunked form of linear attention, for prompts in a gated delta net and in Mamba 2. A token at a time,
// each element of the state is loaded and stored for three multiply-adds. A chunk at a time, those are
// matmuls.
//
// A token decays the state `S` by one factor, adds `u k^T` to it, and answers `S q`. In Mamba `u` is the
// value times a gain. The delta rule first takes off the value what the decayed state predicts for `k`.

#include <cstdint>
#include <functional>

#include "kernels/simd/isa.h"

namespace ggml_openvino::kernels {

/// One head of one sequence.
struct LinearAttention {
    struct Token {
        const float* q;
        const float* k;
        const float* v;
        float decay;
        float gain;
        float* output;
    };

    const float* from;  ///< The state: a row of `key_size` for each of `value_size`.
    float* to;          ///< May be `from`.
    std::int64_t key_size;
    std::int64_t value_size;
    bool delta_rule;
    float scale;  ///< Of the outputs.
    std::function<Token(std::int64_t)> token;
};

/// Takes in as many of the first `tokens` as chunks repay, and returns their number. With 0, nothing is
/// written.
std::int64_t scan_in_chunks(Isa isa, const LinearAttention& head, std::int64_t tokens);

}  // namespace ggml_openvino::kernels
