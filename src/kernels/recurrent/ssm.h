#pragma once

// The selective scan of state space models such as Mamba.

#include <optional>

#include "kernels/parallel/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// The operands of ggml's SSM_SCAN, Mamba's selective scan. All but `ids` are f32 with packed rows.
struct StateSpace {
    View states;     ///< [size, width, heads, any], packed.
    View x;          ///< [width, heads, tokens, sequences]
    View intervals;  ///< [heads, tokens, sequences], before their softplus.
    View rates;      ///< [1 or size, heads], the logarithm of the decay in an interval of 1.
    View b;          ///< [size, divides heads, tokens, sequences]
    View c;          ///< As `b`.
    View ids;        ///< [sequences], the state that each starts from.
    /// Packed: the outputs in the shape of `x`, then as many snapshots of the state as there is room for,
    /// from the last token backwards, each as [size, width, heads, sequences].
    View result;
    /// Where the new state goes instead: see new_state.h. This is the very states that `ids` names.
    std::optional<View> next{};
};

/// Throws if an operand is not as described, or an id names no state.
void ssm_scan(const Machine& machine, const StateSpace& space);

}  // namespace ggml_openvino::kernels
