#pragma once

// How a model reaches state that lives in the device's memory. It gathers what it reads. A KV cache is
// updated in place before anything reads it, and other writes are outputs that the binding aims at the state.

#include <openvino/op/result.hpp>

#include <map>
#include <optional>
#include <vector>

#include "graph/assumptions.h"
#include "graph/use_lists.h"
#include "targets/device/fused_ops.h"
#include "targets/device/model_inputs.h"

namespace ggml_openvino::device {

class ResidentState {
public:
    ResidentState(const graph::Graph& graph, graph::Assumptions& assumptions, const graph::UseLists& uses,
                  const Capabilities& capabilities, ModelInputs& inputs);

    /// Whether the tensor's root is in the device's memory while this model runs.
    [[nodiscard]] bool holds(graph::TensorId tensor) const { return roots_.contains(graph_[tensor].root); }

    /// The elements of the view in f32, in any shape. They are those from before any write but `update`.
    Value gathered(const graph::DenseView& view);

    /// The one write to a KV cache.
    void update(const graph::DenseView& written, const Value& rows);

    /// A view of [width, cells, heads, streams] in its cache's own order, with no copy, if it lies as K does.
    /// Only `fused_attention` may use it.
    std::optional<Value> attended(graph::TensorId view, std::int64_t heads, std::int64_t width);

    /// The reads of the root that may not have ended when the kernel that makes the value starts.
    [[nodiscard]] std::vector<graph::TensorId> unfinished_reads(graph::TensorId root,
                                                                const Value& value) const;

    struct InPlace {
        Value cache;
        Value updated;
        graph::DenseView written;
    };

    /// Every update, each of which must be a result.
    std::vector<InPlace> finish();

private:
    struct Update {
        graph::IndexMap index_map;
        Value rows;
    };

    struct Root {
        std::optional<Update> pending;  ///< It is built when its first reader is known.
        std::optional<Value> updated;  ///< A vector of one 0, which exists only once the update has happened.
        std::vector<std::pair<graph::TensorId, Value>> reads;
    };

    [[nodiscard]] bool can_hold(graph::TensorId root, const Capabilities& capabilities) const;
    [[nodiscard]] bool is_empty(graph::TensorId tensor);
    [[nodiscard]] bool lies_as_keys(graph::TensorId view, std::int64_t heads, std::int64_t width);

    /// Builds any pending update, with no reader of its own.
    void settle(graph::TensorId root);

    /// Writes rows of [1, count, 1, width] to the root's memory, taken as such rows.
    void scatter(graph::TensorId root, const Value& ids, const Value& rows, const Value& count,
                 const graph::DenseView& written);
    Value gather_rows(graph::TensorId root, const Value& ids, const ov::element::Type& type,
                      std::int64_t width);
    Value in_place(const Value& cache, const Value& ids, const Value& rows, const Value& length,
                   const graph::DenseView& written);

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    const graph::UseLists& uses_;
    ModelInputs& inputs_;
    std::map<graph::TensorId, Root> roots_;
    std::vector<InPlace> updates_;
};

}  // namespace ggml_openvino::device
