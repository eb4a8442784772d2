#pragma once

// The gated delta net, the linear attention of Qwen3.5 and Kimi Linear.

#include <optional>

#include "kernels/parallel/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// The operands of ggml's GATED_DELTA_NET, a linear attention. All are f32 with packed rows.
struct DeltaNet {
    View q;      ///< [size, divides heads, tokens, divides sequences]
    View k;      ///< As `q`.
    View v;      ///< [size, heads, tokens, sequences]
    View gate;   ///< [1 or size, heads, tokens, sequences], the logarithm of the decay
    View beta;   ///< [1, heads, tokens, sequences]
    View state;  ///< Packed. Each sequence's equal share starts with its [size, size, heads].
    bool newest_first = true;
    /// Packed: the outputs as [size, heads, tokens, sequences], then as many snapshots of the state as
    /// there is room for, from the last tokens, each as [size, size, heads, sequences].
    View result;
    /// Where the snapshots go instead: see new_state.h. This is `state` itself, or shares no memory with it.
    std::optional<View> next{};
};

/// Throws if an operand is not as described.
void gated_delta_net(const Machine& machine, const DeltaNet& net);

}  // namespace ggml_openvino::kernels
