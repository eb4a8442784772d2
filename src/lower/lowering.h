#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "kernels/format.h"
#include "lower/contents.h"
#include "lower/lower.h"
#include "lower/sizes.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

class ByValue;
struct Rule;

/// What a kernel reads: a tensor where it lies, or else a value. With neither, it is left out.
struct Source {
    Source(graph::TensorId where_it_lies) : tensor(where_it_lies) {}

    /// The value has the shape of the tensor, or is one row if that is absent.
    Source(graph::TensorId shape, Value elements) : tensor(shape), value(std::move(elements)) {}

    graph::TensorId tensor;
    std::optional<Value> value;
};

/// All that some values depend on.
struct Recipe {
    graph::Operation op;
    std::int64_t size = 0;
    std::vector<Value> inputs;

    bool operator==(const Recipe&) const = default;
};

/// What rules build a model with, on every target.
class Lowering {
public:
    Lowering(const graph::Graph& graph, graph::Assumptions& assumptions, const Options& options);

    [[nodiscard]] const graph::Graph& graph() const { return graph_; }
    [[nodiscard]] graph::Assumptions& assumptions() { return assumptions_; }
    [[nodiscard]] Sizes& sizes() { return sizes_; }
    [[nodiscard]] kernels::Format format(graph::TensorId tensor) const { return format_of(graph_[tensor]); }

    /// The tensor's elements, in the shape that `sizes` gives it: i32 for an i32 tensor, else f32.
    Value read(graph::TensorId tensor);

    /// As `read`, for a source of ids: see `ByValue::checked_ids`. Kernels check their own.
    Value read_ids(const graph::Node& node, std::size_t source, graph::Number count, kernels::IdKind kind);

    /// Gives the tensor the elements of `value`, which has its shape but for any padding.
    void write(graph::TensorId tensor, const Value& value);

    /// Whether the target has extension ops. Where not, a rule spells out its plain OpenVINO form.
    [[nodiscard]] bool has_kernels() const { return target_ == Target::cpu; }

    /// For plain forms that need more than `read` and `write`. Not on a target with kernels.
    [[nodiscard]] ByValue& by_value();

    /// The tensor for a kernel that takes only f32: converted first, unless it is that.
    Source as_f32(graph::TensorId tensor);

    /// Runs a kernel of kernel_table.cpp.
    void launch(std::string_view kernel, const std::vector<Source>& sources,
                const std::vector<graph::TensorId>& results, std::vector<float> arguments = {});

    /// Whether the node reads something from a heavy kernel's op, which a light kernel could still join.
    [[nodiscard]] bool adjoins_kernel(const graph::Node& node) const;

    /// One of the capture's `factors`.
    [[nodiscard]] Value factor(std::int32_t index) const;

    /// Builds values once for all the nodes that have the same recipe.
    std::vector<Value> shared(const Recipe& recipe, const std::function<std::vector<Value>()>& build);

    /// The nodes that follow this one.
    [[nodiscard]] std::span<const graph::Node> after(const graph::Node& node) const;

    /// Says that a later node is being lowered along with the present one.
    void absorb(const graph::Node& node);
    [[nodiscard]] bool absorbed(const graph::Node& node) const;

    /// Applies each node's rule. Call it once.
    Lowered run();

private:
    [[nodiscard]] bool has_nothing_to_do(const Rule& rule, const graph::Node& node);
    void apply(const Rule& rule, const graph::Node& node);

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    Target target_;
    std::unique_ptr<Contents> contents_;
    Sizes sizes_;  ///< As the present rule may see them.
    std::vector<std::pair<Recipe, std::vector<Value>>> shared_;
    std::vector<bool> absorbed_;
};

}  // namespace ggml_openvino::lower
