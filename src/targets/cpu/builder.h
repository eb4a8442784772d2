#pragma once

// The `cpu` target's builder. A node with a row in the kernel table becomes an instruction of the open fusion
// group, and reaches weights, state and views where they lie. All others become OpenVINO's own ops.

#include <openvino/op/parameter.hpp>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "graph/use_lists.h"
#include "lower/builder.h"
#include "lower/sizes.h"
#include "targets/cpu/fusion_group.h"

namespace ggml_openvino::cpu {

/// What a kernel reads: a tensor where it lies, or else a value. With neither, it is left out.
struct KernelSource {
    KernelSource(graph::TensorId where_it_lies) : tensor(where_it_lies) {}

    /// The value has the shape of the tensor, or is one row if that is absent.
    KernelSource(graph::TensorId shape, lower::Value elements) : tensor(shape), value(std::move(elements)) {}

    graph::TensorId tensor;
    std::optional<lower::Value> value;
};

class CpuBuilder : public lower::Builder {
public:
    using Value = lower::Value;

    CpuBuilder(const graph::Graph& graph, graph::Assumptions& assumptions);

    [[nodiscard]] Policy policy() const override { return {}; }
    Value look_up(const std::vector<graph::Number>& numbers) override {
        return lower::numbers_in(argument_block_, numbers);
    }
    Value runtime_scalar(std::int32_t index) override {
        return lower::gather(runtime_scalars_, lower::integer(index), 0);
    }
    bool lower(lower::Lowering& l, const graph::Node& node) override;
    Value read(graph::TensorId tensor) override;
    Value read_ids(const graph::Node& node, std::size_t source, graph::Number count,
                   formats::IdKind kind) override;
    void write(graph::TensorId tensor, const Value& value) override;
    lower::Lowered finish() override;

    // For patterns.

    [[nodiscard]] const graph::UseLists& uses() const { return uses_; }
    [[nodiscard]] Value runtime_scalars() const { return runtime_scalars_; }

    /// The tensor for a kernel that takes only f32: converted first, unless it is that.
    KernelSource as_f32(graph::TensorId tensor);

    /// Adds an instruction to the open fusion group, or to a new one if it would be the second anchor.
    void emit(const graph::Operation& op, const std::vector<KernelSource>& sources,
              const std::vector<graph::TensorId>& results);

private:
    using Parameter = std::shared_ptr<ov::op::v0::Parameter>;

    [[nodiscard]] formats::Format format(graph::TensorId tensor) const {
        return lower::format_of(graph_[tensor]);
    }

    /// Whether the node reads state, or something that a kernel has made.
    [[nodiscard]] bool can_fuse(const graph::Node& node) const;

    /// The root's elements as a value in its shape, unless only kernels can reach them.
    std::optional<Value> dense_contents(graph::TensorId root);

    // These make operands in the open group.
    Operand locate(graph::TensorId tensor);
    Operand locate(const KernelSource& source);
    Operand locate_result(graph::TensorId tensor);
    int refer(graph::TensorId root);

    Value export_slot(int slot, graph::TensorId tensor, formats::Format format);
    void close_group();

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    graph::UseLists uses_;
    const graph::Node* node_ = nullptr;  ///< Being lowered. Null after the last.

    // Each given root becomes a port or a reference, whichever it is first needed as.
    std::vector<graph::TensorId> given_;
    Parameter argument_block_;
    Parameter runtime_scalars_;
    std::map<graph::TensorId, Parameter> ports_;
    std::set<graph::TensorId> referenced_;

    lower::Sizes sizes_;
    std::map<graph::TensorId, Value> contents_;  ///< By root.
    FusionGroup group_;
    std::map<graph::TensorId, int> in_group_;  ///< The slots of roots that have no value yet.
    std::vector<FusionGroup> closed_groups_;
    std::set<graph::TensorId> from_kernels_;  ///< The roots that a kernel was the last to write.
};

}  // namespace ggml_openvino::cpu
