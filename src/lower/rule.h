#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "graph/graph.h"
#include "lower/padding.h"
#include "lower/shapes.h"

namespace ggml_openvino::lower {

class Lowering;

/// A set of element types.
using Types = unsigned;

namespace types {
inline constexpr Types f32 = 1U << 0U;
inline constexpr Types half = 1U << 1U;       ///< f16 and bf16.
inline constexpr Types quantized = 1U << 2U;  ///< The block formats, and f8.
inline constexpr Types i32 = 1U << 3U;
inline constexpr Types i64 = 1U << 4U;
inline constexpr Types optional = 1U << 5U;  ///< The source may be absent.

inline constexpr Types floating = f32 | half;
inline constexpr Types decodable = floating | quantized;
}  // namespace types

/// Some of ggml's axes.
using AxisSet = std::array<bool, 4>;

/// Those that are a batch of matrices to OpenVINO.
inline constexpr AxisSet batch_axes{false, false, true, true};

/// How one op is lowered, and exactly which uses of it are understood. All others are refused.
struct Rule {
    std::string_view op;
    void (*lower)(Lowering&, const graph::Node&) = nullptr;
    std::array<Types, graph::max_sources> sources{};  ///< Those that are not listed must be absent.
    Types result = types::floating;
    std::size_t params = 0;                              ///< Those after so many must be 0.
    bool (*accepts)(const graph::Signature&) = nullptr;  ///< Any further condition.
    void (*shapes)(Shapes&) = same_shape;
    Padded padded = Padded::none;
    /// The result's axes along which the plain form must not be empty, as a plugin would divide by zero: the
    /// GPU's in a MatMul with no batch, the CPU's in a Loop. Such a result gets a program without the op.
    AxisSet never_empty{};
};

/// The first few sources, parameters or values, to be named by a structured binding.
template <std::size_t count, typename Range>
auto unpack(const Range& all) {
    std::array<typename Range::value_type, count> few;
    std::copy_n(all.begin(), count, few.begin());
    return few;
}

// One table for each file in rules/.
std::span<const Rule> activation_rules();
std::span<const Rule> arithmetic_rules();
std::span<const Rule> attention_rules();
std::span<const Rule> convolution_rules();
std::span<const Rule> generation_rules();
std::span<const Rule> matrix_rules();
std::span<const Rule> movement_rules();
std::span<const Rule> placement_rules();
std::span<const Rule> product_rules();
std::span<const Rule> recurrent_rules();
std::span<const Rule> reduction_rules();
std::span<const Rule> resampling_rules();
std::span<const Rule> residual_rules();
std::span<const Rule> rope_rules();
std::span<const Rule> selection_rules();

/// Every rule, in the order of their ops' names.
std::span<const Rule> rules();

const Rule* find_rule(std::string_view op);

}  // namespace ggml_openvino::lower
