#pragma once

// The scans of the RWKV family. All operands are packed f32. A series is [size, heads, tokens], with equally
// many tokens of one sequence after another's. Each throws if an operand is otherwise.

#include <optional>

#include "kernels/parallel/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// What all of them have.
struct Wkv {
    View q;       ///< A series, which RWKV calls the receptance.
    View k;       ///< A series.
    View v;       ///< A series.
    View decay;   ///< A series.
    View state;   ///< [size * size * heads, sequences]
    View result;  ///< A series of outputs, then the new state.
    /// Where that goes instead: see new_state.h. This is `state` itself, or shares no memory with it.
    std::optional<View> next{};
};

/// ggml's RWKV_WKV6. A token sees itself weighted by `bonus`, of [size, heads].
void rwkv_wkv6(const Machine& machine, const Wkv& wkv, const View& bonus);

/// ggml's RWKV_WKV7. The state's answer to the series `a` is added to it along the series `b`.
void rwkv_wkv7(const Machine& machine, const Wkv& wkv, const View& a, const View& b);

/// ggml's GATED_LINEAR_ATTN.
void gated_linear_attention(const Machine& machine, const Wkv& wkv, float scale);

}  // namespace ggml_openvino::kernels
