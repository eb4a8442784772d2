#pragma once

// The captured graph. It is all that lowering sees of a model besides guarded geometry, so its hash can be
// the cache key.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/digest.h"

namespace ggml_openvino::graph {

/// ggml's name for an op or a type, held by value so that it can be hashed as bytes.
class Name {
public:
    constexpr Name() = default;
    constexpr explicit Name(std::string_view text) {
        std::copy_n(text.begin(), std::min(text.size(), letters_.size() - 1), letters_.begin());
    }

    [[nodiscard]] std::string_view text() const { return letters_.data(); }

    bool operator==(const Name&) const = default;
    bool operator==(std::string_view other) const { return text() == other; }

private:
    std::array<char, 32> letters_{};
};

struct Type {
    Name name;
    std::int32_t block_elements = 0;
    std::int32_t block_bytes = 0;
};

/// A position in `Graph::tensors`, and in a `Geometry`.
using TensorId = std::int32_t;
inline constexpr TensorId absent = -1;

/// What a piece of memory is to the graph.
enum class Role : std::int32_t {
    weight,     ///< Read only, and the same in every run.
    input,      ///< Read only.
    state,      ///< Outlives the run or is written in place; it is accessed where it lies.
    output,     ///< Made here and needed afterwards.
    temporary,  ///< Made here and needed nowhere else.
};

/// Some elements in memory. A *root* owns its memory; a view, or the result of an in-place op, shares a
/// root's.
struct Tensor {
    Type type;
    TensorId root = absent;
    Role role = Role::temporary;  ///< That of the root.
};

/// An op and its parameters. UNARY and GLU go by the name of their function, such as SILU.
struct Operation {
    Name name;
    std::array<std::int32_t, 16> params{};

    [[nodiscard]] float f32_param(std::size_t index) const { return std::bit_cast<float>(params.at(index)); }

    bool operator==(const Operation&) const = default;
};

inline constexpr std::size_t max_sources = 10;

struct Node {
    Operation op;
    std::array<TensorId, max_sources> sources{};
    TensorId result = absent;
};

/// The structure of a ggml graph: no pointers, tensor names, sizes or data. Views are not nodes, since
/// they compute nothing and geometry says all there is to say about them.
struct Graph {
    std::vector<Tensor> tensors;  ///< In order of first use.
    std::vector<Node> nodes;      ///< In order of execution.

    // For a piece of a split that a target has divided.
    bool is_continued = false;  ///< More matmuls of the split come after it.
    bool is_tile = false;       ///< It has been brought to sizes that need no padding.

    [[nodiscard]] const Tensor& operator[](TensorId id) const {
        return tensors[static_cast<std::size_t>(id)];
    }

    /// The weights, then the inputs, then the state: what a program is given, in order.
    [[nodiscard]] std::vector<TensorId> given() const;

    /// What a program returns, in order.
    [[nodiscard]] std::vector<TensorId> returned() const;

    [[nodiscard]] Digest digest() const;
};

/// All that decides whether an op can be lowered. An absent source has a type with no name.
struct Signature {
    Operation op;
    std::array<Type, max_sources> sources;
    Type result;
    bool permuted = false;  ///< The result owns its memory, and has its axes there in another order.
    bool strided = false;   ///< The first source has gaps between the elements of a row.
};

Signature signature(const Graph& graph, const Node& node);

}  // namespace ggml_openvino::graph
