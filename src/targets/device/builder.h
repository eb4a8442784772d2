#pragma once

// The device target's builder. What the graph makes is a value for each root. Given memory comes in one view
// at a time, so a run takes no more of a KV cache than it attends. A write to it becomes a result, and is
// laid over each view that is read later.

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "graph/use_lists.h"
#include "lower/builder.h"
#include "lower/sizes.h"
#include "targets/device/model_inputs.h"
#include "targets/device/resident_state.h"
#include "targets/device/weights.h"

namespace ggml_openvino::device {

class DeviceBuilder : public lower::Builder {
public:
    DeviceBuilder(const graph::Graph& graph, graph::Assumptions& assumptions,
                  const Capabilities& capabilities, LocateWeights locate);

    [[nodiscard]] Policy policy() const override { return {.pads = sizes_.pads(), .omits_empty_ops = true}; }
    Value look_up(const std::vector<graph::Number>& numbers) override { return inputs_.look_up(numbers); }
    Value runtime_scalar(std::int32_t index) override { return inputs_.runtime_scalar(index); }
    bool lower(lower::Lowering& l, const graph::Node& node) override;
    Value read(graph::TensorId tensor) override;
    Value read_ids(const graph::Node& node, std::size_t index, graph::Number count,
                   formats::IdKind kind) override;
    void write(graph::TensorId tensor, const Value& value) override;
    lower::Lowered finish() override;

    // For this target's rules.

    [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }
    [[nodiscard]] const graph::UseLists& uses() const { return uses_; }
    [[nodiscard]] Weights& weights() { return weights_; }
    [[nodiscard]] ModelInputs& inputs() { return inputs_; }
    [[nodiscard]] ResidentState& resident() { return resident_; }

    graph::DenseView dense_view(graph::TensorId tensor, const graph::Order& order = graph::natural);

    /// Whether the ids are places in rows of `count` elements, as a sort gives them. Those need no check.
    bool are_ranks(graph::TensorId ids, graph::Number count);

    /// Whether the view has the same part of each row of its root.
    bool is_columns(graph::TensorId view);

    /// The views of the tensor's root that any node reads.
    [[nodiscard]] std::vector<graph::TensorId> views_read(graph::TensorId tensor) const;

    /// Says what a view of a root that was just written holds, so that it need not be cut out of that.
    void define_view(graph::TensorId view, const Value& value);

    /// The rows of resident state that a GET_ROWS names, if the binding can know where they are.
    std::optional<Value> read_resident_rows(const graph::Node& get_rows);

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

    /// The value in the type, the shape and with the padding that the tensor has.
    Value conformed(Value value, graph::TensorId tensor);

    Value read_given(graph::TensorId tensor);
    Value brought_in(const graph::DenseView& view, bool is_cache);
    Value view_of(const Value& root, graph::TensorId tensor);
    void store(const Write& write);

    Value gathered(const Value& x, const graph::DenseView& from, const graph::DenseView& to);
    Value scattered(const Write& write, const Value& onto, const graph::DenseView& to);
    [[nodiscard]] std::int64_t rows_of(const graph::DenseView& view, std::int64_t grain) const;

    /// Notes the residual stream where the node takes its norm.
    void follow_residual(const graph::Node& node);
    Value watch();
    ov::ResultVector make_results(DevicePorts& ports, const std::vector<ResidentState::InPlace>& updates);

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    Capabilities capabilities_;
    graph::UseLists uses_;
    ModelInputs inputs_;
    ResidentState resident_;
    lower::Sizes sizes_;
    Weights weights_;
    std::map<graph::TensorId, Value> made_;                     ///< By root.
    std::map<std::pair<graph::TensorId, Value>, Value> views_;  ///< By tensor and its root's value.
    std::map<graph::TensorId, InputView> input_views_;
    std::vector<Write> writes_;  ///< To state, in order.
    std::vector<IdCheck> id_checks_;
    std::vector<Value> computed_ids_;
    std::optional<Write> residual_;  ///< Its mean for each token, at the last norm.
    std::optional<Write> watched_;   ///< The same before the last write to state. An overflow stays in it.
    bool wants_f32_ = false;         ///< Whether the present node is a matmul whose sums ggml wants in f32.
};

}  // namespace ggml_openvino::device
