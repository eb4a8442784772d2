#pragma once

// Arithmetic on each element, and RoPE. Views are of any scalar format of real numbers, and a result
// may be its source.

#include <cstdint>

#include "kernels/parallel/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

// `b` repeats to fill `a`.
void add(const Machine& machine, const View& a, const View& b, const View& result);
void sub(const Machine& machine, const View& a, const View& b, const View& result);
void mul(const Machine& machine, const View& a, const View& b, const View& result);
void divide(const Machine& machine, const View& a, const View& b, const View& result);

void negate(const Machine& machine, const View& x, const View& result);
void square(const Machine& machine, const View& x, const View& result);
void square_root(const Machine& machine, const View& x, const View& result);
void exponential(const Machine& machine, const View& x, const View& result);

/// Along each axis, until it fills the result.
void repeat(const Machine& machine, const View& x, const View& result);

void fill(const Machine& machine, float value, const View& result);

/// `x * factor + bias`
void scale(const Machine& machine, const View& x, float factor, float bias, const View& result);

/// If the bounds cross, `least` wins.
void clamp(const Machine& machine, const View& x, float least, float most, const View& result);

/// ggml's ADD_ID: row (i, t) of `x` gains the row of `biases` that `ids` names at (i, t). An id of -1 adds
/// nothing. Throws if another names no row.
void add_id(const Machine& machine, const View& x, const View& biases, const View& ids, const View& result);

/// Which channels of a head RoPE turns, in pairs.
struct RopePairs {
    std::int64_t first_channel;
    std::int64_t count;
    bool adjacent;  ///< Otherwise the two of a pair are `count` apart.
};

/// `x` is [channels, heads, tokens, ...]. For each token, `cos_sin` has a cosine for each channel and then a
/// signed sine, by which the channel's partner is multiplied. Throws if it is too short, or the pairs do not
/// fit.
void rope(const Machine& machine, const View& x, const View& cos_sin, const RopePairs& pairs,
          const View& result);

}  // namespace ggml_openvino::kernels
