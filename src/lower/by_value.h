#pragma once

#include <map>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "lower/constants.h"
#include "lower/contents.h"
#include "lower/feeds.h"
#include "lower/sizes.h"

namespace ggml_openvino::lower {

/// The contents of the `portable` and `static` targets, whose models touch no memory.
///
/// What the graph makes is a value for each root. Given memory is fed one view at a time, so a run takes
/// no more of a cache than it attends. A write to it becomes a result, and is laid over each view that is
/// read later.
class ByValue : public Contents {
public:
    ByValue(const graph::Graph& graph, graph::Assumptions& assumptions, const Options& options);

    [[nodiscard]] Value geometry() const override { return feeds_.geometry(); }
    [[nodiscard]] Value factors() const override { return feeds_.factors(); }
    Value read(graph::TensorId tensor) override;
    void write(graph::TensorId tensor, const Value& value) override;
    Lowered finish() override;

    [[nodiscard]] Constants& constants() { return constants_; }

    /// Whether the runtime can read the tensor before the run, as it must the ids of `write_rows`.
    [[nodiscard]] bool is_known_ahead(graph::TensorId tensor) const;

    /// Writes `rows` to those of the tensor that `ids` names.
    void write_rows(graph::TensorId tensor, graph::TensorId rows, graph::TensorId ids);

    /// The value of source `index` of the node, which names some of `count` things. A run in which it names
    /// anything else fails, and writes nothing.
    Value checked_ids(const graph::Node& node, std::size_t index, graph::Number count, kernels::IdKind kind);

    /// `x`, which has the shape of `from`, with its elements taken in order into the shape of `to`.
    Value reshaped(const Value& x, graph::TensorId from, graph::TensorId to);

private:
    struct Write {
        graph::Window window;
        Value value;
    };

    /// A view of given memory, with the first `writes` of all writes laid over it.
    struct Fed {
        graph::Window window;
        Value value;
        std::size_t writes = 0;
    };

    [[nodiscard]] graph::TensorId root_of(const Write& write) const {
        return graph_[write.window.placed_as].root;
    }

    graph::Window window(graph::TensorId tensor, const graph::Order& order = graph::natural);

    /// The value in the type, the shape and with the padding that the tensor has.
    Value conformed(Value value, graph::TensorId tensor);

    /// Whether the ids are places in rows of `count` elements, as a sort gives them. Those need no check.
    bool are_ranks(graph::TensorId ids, graph::Number count);

    Value read_given(graph::TensorId tensor);
    Value view_of(const Value& root, graph::TensorId tensor);
    void store(const Write& write);

    Value pull(const Value& x, const graph::Window& from, const graph::Window& to);
    Value push(const Write& write, const Value& onto, const graph::Window& to);
    [[nodiscard]] std::int64_t rows_of(const graph::Window& window, std::int64_t grain) const;

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    Feeds feeds_;
    Sizes sizes_;
    Constants constants_;
    std::map<graph::TensorId, Value> made_;                     ///< By root.
    std::map<std::pair<graph::TensorId, Value>, Value> views_;  ///< By tensor and its root's value.
    std::map<graph::TensorId, Fed> fed_;
    std::vector<Write> writes_;  ///< To state, in order.
    std::vector<IdCheck> id_checks_;
    std::vector<Value> computed_ids_;
};

}  // namespace ggml_openvino::lower
