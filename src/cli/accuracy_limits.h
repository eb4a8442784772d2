#pragma once

// The most that the mean KL divergence from ggml's CPU backend may be. `check` applies these, and
// tools/limits.py reads them with their comments for the tests and for the manual's table.

namespace ggml_openvino::cli::limits {

/// F32 or F16 weights
inline constexpr double f32_weights = 0.0005;

/// Split graphs
inline constexpr double split_graphs = 0.001;

/// A q8_0, bf16 or `f8_e4m3` KV cache
inline constexpr double fine_cache = 0.002;

/// Quantized or BF16 weights
inline constexpr double rounded_weights = 0.01;

/// The same in a MoE model, where rounding can change the choice of experts
inline constexpr double rounded_experts = 0.03;

/// A 4-bit or 5-bit KV cache
inline constexpr double coarse_cache = 0.1;

/// Added to the above on a device that computes in f16
inline constexpr double f16_arithmetic = 0.002;

}  // namespace ggml_openvino::cli::limits
