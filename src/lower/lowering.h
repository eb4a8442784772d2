#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/settings.h"
#include "graph/assumptions.h"
#include "lower/call.h"
#include "lower/group.h"
#include "lower/lower.h"
#include "lower/ports.h"
#include "lower/sizes.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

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

    /// The tensor for a kernel that takes only f32: converted first, unless it is that.
    Source as_f32(graph::TensorId tensor);

    /// Whether the target has extension ops. Where not, a rule spells out its plain OpenVINO form.
    [[nodiscard]] bool has_kernels() const { return target_ == Target::cpu; }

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
    /// The root's elements as a value in its shape, unless only kernels can reach them.
    std::optional<Value> dense_contents(graph::TensorId root);

    // Operands of the group.
    Operand locate(graph::TensorId tensor);
    Operand locate(const Source& source);
    Operand locate_result(graph::TensorId tensor);

    void export_slot(int slot, graph::TensorId tensor, kernels::Format format);
    std::map<int, Value> close_group();
    Lowered finish();

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    Target target_ = Target::cpu;
    Ports ports_;
    Sizes sizes_;
    std::map<graph::TensorId, Value> contents_;  ///< By root.
    Group group_;
    std::map<graph::TensorId, int> in_group_;  ///< The slots of roots that have no value yet.
    /// OpenVINO cannot see what a kernel does to state. So each access to state takes the token
    /// of the one before, and the last token is a result.
    Value token_;
    std::vector<std::pair<Recipe, std::vector<Value>>> shared_;
    std::vector<bool> absorbed_;
    std::size_t position_ = 0;           ///< Of the node being lowered.
    std::vector<std::size_t> last_use_;  ///< By root: the position of the last node that touches it.
};

}  // namespace ggml_openvino::lower
