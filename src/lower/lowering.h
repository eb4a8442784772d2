#pragma once

#include <openvino/op/parameter.hpp>

#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "lower/call.h"
#include "lower/lower.h"
#include "lower/sizes.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

/// What a kernel reads.
struct Source {
    Operand operand;
    Value memory;
};

/// All that some values depend on.
struct Recipe {
    graph::Operation op;
    std::int64_t size = 0;
    std::vector<Value> inputs;

    bool operator==(const Recipe&) const = default;
};

/// What rules build a model with. ggml's tensors are windows on memory that changes, and OpenVINO's are
/// values. This class bridges the two, by knowing what each root holds at the node being lowered.
class Lowering {
public:
    Lowering(const graph::Graph& graph, graph::Assumptions& assumptions);

    [[nodiscard]] const graph::Graph& graph() const { return graph_; }
    [[nodiscard]] graph::Assumptions& assumptions() { return assumptions_; }
    [[nodiscard]] Sizes& sizes() { return sizes_; }
    [[nodiscard]] kernels::Format format(graph::TensorId tensor) const;

    /// The tensor's elements, in its shape: i32 for an i32 tensor, else f32.
    Value read(graph::TensorId tensor);

    /// Gives the tensor the elements of `value`, which has its shape.
    void write(graph::TensorId tensor, const Value& value);

    /// The tensor where it lies, in its own format. It may be absent.
    Source source(graph::TensorId tensor);

    /// The same, but converted first unless it is f32.
    Source real_source(graph::TensorId tensor);

    /// Runs a kernel of kernel_table.cpp.
    void launch(std::string_view kernel, const std::vector<Source>& sources,
                const std::vector<graph::TensorId>& results, std::vector<float> arguments = {});

    /// The factor of a SCALE node.
    [[nodiscard]] Value factor(const graph::Node& node) const;

    /// Builds values once for all the nodes that have the same recipe.
    std::vector<Value> shared(const Recipe& recipe, const std::function<std::vector<Value>()>& build);

    /// The nodes that follow this one.
    [[nodiscard]] std::span<const graph::Node> after(const graph::Node& node) const;

    /// Says that a later node has been lowered along with the present one.
    void absorb(const graph::Node& node);
    [[nodiscard]] bool absorbed(const graph::Node& node) const;

    Lowered finish();

private:
    using Parameter = std::shared_ptr<ov::op::v0::Parameter>;

    /// What the root holds now. A port takes the form that its first user would like, if it can.
    Value contents(graph::TensorId root, Form wanted);

    Destination fresh(Operand operand);
    std::vector<Value> emit(Call call, const std::vector<Source>& sources, const std::vector<Value>& written);

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    Parameter geometry_;
    Parameter factors_;
    Sizes sizes_;
    std::map<graph::TensorId, Parameter> ports_;
    std::map<graph::TensorId, Value> contents_;
    /// OpenVINO cannot see that a kernel writes through an input. So each access to state takes the token
    /// of the one before, and the last token is a result.
    Value token_;
    std::vector<std::pair<Recipe, std::vector<Value>>> shared_;
    std::vector<bool> absorbed_;
};

}  // namespace ggml_openvino::lower
