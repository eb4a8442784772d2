#pragma once

// A rule says which uses of a ggml op we understand, and how to decompose it into OpenVINO's ops. It knows no
// target.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "graph/graph.h"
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

/// The axes along which a rule is still right if a builder pads its operands with any values at all, NaN
/// included. Along the others it gets exact sizes, each of which costs a program of its own.
enum class Padded : std::uint8_t {
    none = 0,
    rows = 0b1110,  ///< All but ggml's axis 0.
    all = 0b1111,
};

/// Some of ggml's axes.
using AxisSet = std::array<bool, 4>;

/// Those that are a batch of matrices to OpenVINO.
inline constexpr AxisSet batch_axes{false, false, true, true};

/// How one op is lowered, and exactly which uses of it are understood. All others are refused.
struct Rule {
    std::string_view op;
    void (*lower)(Lowering&, const graph::Node&) = nullptr;  ///< The plain decomposition.
    std::array<Types, graph::max_sources> sources{};         ///< Those that are not listed must be absent.
    Types result = types::floating;
    std::size_t params = 0;                              ///< Those after so many must be 0.
    bool (*accepts)(const graph::Signature&) = nullptr;  ///< Any further condition.
    void (*shapes)(Shapes&) = same_shape;
    Padded padded = Padded::none;
    /// The result's axes along which the decomposition must not be empty, as a plugin of OpenVINO 2026.5
    /// would divide by zero: the GPU's in a MatMul with no batch, the CPU's in a Loop. See `Builder::Policy`.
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
std::span<const Rule> matmul_rules();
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
