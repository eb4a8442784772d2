#pragma once

#include <cstdint>

#include "kernels/machine.h"
#include "kernels/view.h"

/// The light ops that adjoin products. Views are of any scalar real format, and a result may be its source.
namespace ggml_openvino::kernels {

// `b` repeats to fill `a`.
void add(const Machine& machine, const View& a, const View& b, const View& result);
void mul(const Machine& machine, const View& a, const View& b, const View& result);

/// ggml's ADD_ID: row (i, t) of `x` gains the row of `biases` that `ids` names at (i, t). An id of -1 adds
/// nothing. Throws if another names no row.
void add_id(const Machine& machine, const View& x, const View& biases, const View& ids, const View& result);

void rms_norm(const Machine& machine, const View& x, float epsilon, const View& result);

/// SiLU of `gate`, times `linear`.
void swiglu(const Machine& machine, const View& gate, const View& linear, const View& result);

/// Which channels of a head RoPE turns, in pairs.
struct Pairs {
    std::int64_t first_channel;
    std::int64_t count;
    bool adjacent;  ///< Otherwise the two of a pair are `count` apart.
};

/// `x` is [channels, heads, tokens, ...]. For each token, `waves` has a cosine for each channel and then a
/// signed sine, by which the channel's partner is multiplied.
void rotate(const Machine& machine, const View& x, const float* waves, const Pairs& pairs,
            const View& result);

}  // namespace ggml_openvino::kernels
