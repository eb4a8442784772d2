#pragma once

// The device target's builder, whose models touch no memory. What the graph makes is a value for each root.
// Given memory comes in one view at a time, so a run takes no more of a KV cache than it attends. A write to
// it becomes a result, and is laid over each view that is read later.

#include <map>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "graph/use_lists.h"
#include "lower/builder.h"
#include "lower/sizes.h"
#include "targets/device/model_inputs.h"
#include "targets/device/weights.h"

namespace ggml_openvino::device {

class DeviceBuilder : public lower::Builder {
public:
    DeviceBuilder(const graph::Graph& graph, graph::Assumptions& assumptions,
                  const Capabilities& capabilities, LocateWeights locate);

    [[nodiscard]] Policy policy() const override { return {.pads = sizes_.pads(), .omits_empty_ops = true}; }
    [[nodiscard]] Value geometry() const override { return inputs_.geometry(); }
    [[nodiscard]] Value runtime_scalars() const override { return inputs_.runtime_scalars(); }
    bool lower(lower::Lowering& l, const graph::Node& node) override;
    Value read(graph::TensorId tensor) override;
    Value read_ids(const graph::Node& node, std::size_t index, graph::Number count,
                   formats::IdKind kind) override;
    void write(graph::TensorId tensor, const Value& value) override;
    lower::Lowered finish() override;

    // For this target's rules.

    [[nodiscard]] Weights& weights() { return weights_; }

    /// Whether the binding can read the tensor before the run, as it must the ids of `write_rows`.
    [[nodiscard]] bool is_known_ahead(graph::TensorId tensor) const;

    /// Writes `rows` to those of the tensor that `ids` names.
    void write_rows(graph::TensorId tensor, graph::TensorId rows, graph::TensorId ids);

    /// `x`, which has the shape of `from`, with its elements taken in order into the shape of `to`.
    Value reshaped(const Value& x, graph::TensorId from, graph::TensorId to);

private:
    struct Write {
        graph::DenseView view;
        Value value;
    };

    /// A view of given memory, with the first `writes` of all writes laid over it.
    struct InputView {
        graph::DenseView view;
        Value value;
        std::size_t writes = 0;
    };

    [[nodiscard]] graph::TensorId root_of(const Write& write) const {
        return graph_[write.view.placed_as].root;
    }

    graph::DenseView dense_view(graph::TensorId tensor, const graph::Order& order = graph::natural);

    /// The value in the type, the shape and with the padding that the tensor has.
    Value conformed(Value value, graph::TensorId tensor);

    /// Whether the ids are places in rows of `count` elements, as a sort gives them. Those need no check.
    bool are_ranks(graph::TensorId ids, graph::Number count);

    Value read_given(graph::TensorId tensor);
    Value view_of(const Value& root, graph::TensorId tensor);
    void store(const Write& write);

    Value gathered(const Value& x, const graph::DenseView& from, const graph::DenseView& to);
    Value scattered(const Write& write, const Value& onto, const graph::DenseView& to);
    [[nodiscard]] std::int64_t rows_of(const graph::DenseView& view, std::int64_t grain) const;

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    graph::UseLists uses_;
    ModelInputs inputs_;
    lower::Sizes sizes_;
    Weights weights_;
    std::map<graph::TensorId, Value> made_;                     ///< By root.
    std::map<std::pair<graph::TensorId, Value>, Value> views_;  ///< By tensor and its root's value.
    std::map<graph::TensorId, InputView> input_views_;
    std::vector<Write> writes_;  ///< To state, in order.
    std::vector<IdCheck> id_checks_;
    std::vector<Value> computed_ids_;
};

}  // namespace ggml_openvino::device
