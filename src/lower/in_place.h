#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "lower/call.h"
#include "lower/contents.h"
#include "lower/group.h"
#include "lower/lowering.h"
#include "lower/ports.h"
#include "lower/sizes.h"

namespace ggml_openvino::lower {

/// The `cpu` target's contents: kernels reach weights, state and views where they lie.
class InPlace : public Contents {
public:
    InPlace(const graph::Graph& graph, graph::Assumptions& assumptions);

    [[nodiscard]] Value geometry() const override { return ports_.frame(); }
    [[nodiscard]] Value factors() const override { return ports_.factors(); }
    Value read(graph::TensorId tensor) override;
    void write(graph::TensorId tensor, const Value& value) override;
    void advance() override { ++position_; }
    Lowered finish() override;

    // As in `Lowering`.
    void launch(std::string_view kernel, const std::vector<Source>& sources,
                const std::vector<graph::TensorId>& results, std::vector<float> arguments = {});
    [[nodiscard]] bool adjoins_kernel(const graph::Node& node) const;

private:
    [[nodiscard]] kernels::Format format(graph::TensorId tensor) const { return format_of(graph_[tensor]); }

    /// The root's elements as a value in its shape, unless only kernels can reach them.
    std::optional<Value> dense_contents(graph::TensorId root);

    // Operands of the group.
    Operand locate(graph::TensorId tensor);
    Operand locate(const Source& source);
    Operand locate_result(graph::TensorId tensor);

    void export_slot(int slot, graph::TensorId tensor, kernels::Format format);
    std::map<int, Value> close_group();

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    Ports ports_;
    Sizes sizes_;
    std::map<graph::TensorId, Value> contents_;  ///< By root.
    Group group_;
    std::map<graph::TensorId, int> in_group_;  ///< The slots of roots that have no value yet.
    /// OpenVINO cannot see what a kernel does to state. So each access to state takes the token
    /// of the one before, and the last token is a result.
    Value token_;
    std::size_t position_ = 0;           ///< Of the node being lowered.
    std::vector<std::size_t> last_use_;  ///< By root: the position of the last node that touches it.
};

}  // namespace ggml_openvino::lower
