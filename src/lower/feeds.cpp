#include "lower/feeds.h"

#include <openvino/core/graph_util.hpp>

#include <algorithm>
#include <set>

#include "graph/geometry.h"

namespace ggml_openvino::lower {

using graph::TensorId;
using Kind = Feed::Kind;

Feeds::Feeds(const graph::Graph& graph, graph::Assumptions& assumptions, bool has_f16)
    : graph_(graph), assumptions_(assumptions), has_f16_(has_f16) {
    const auto scales =
        std::ranges::count_if(graph.nodes, [](const graph::Node& node) { return node.op.name == "SCALE"; });
    add({Kind::geometry}, ov::element::i32,
        ov::Shape{graph.tensors.size() * sizeof(graph::Layout) / sizeof(std::int32_t)});
    add({Kind::factors}, ov::element::f32, {2 * scales});
}

Value Feeds::add(const Feed& feed, ov::element::Type type, const ov::PartialShape& shape) {
    return inputs_.emplace_back(feed, std::make_shared<ov::op::v0::Parameter>(type, shape)).second;
}

Value Feeds::elements(const graph::Window& window, const std::vector<std::int64_t>& shape) {
    const graph::Tensor& tensor = graph_[window.tensor];
    const graph::Route route{.from = {}, .to = window};
    // A cache is too large to widen on the way any further than it must be.
    if ((tensor.type.name == "f16" || tensor.type.name == "f8_e4m3") && tensor.role == graph::Role::state &&
        has_f16_) {
        return to_real(add({Kind::halves, route}, ov::element::f16, shape));
    }
    return add({Kind::elements, route}, value_type(tensor), shape);
}

bool Feeds::alike(const graph::Window& a, const graph::Window& b) {
    const auto lie_alike = [&](TensorId x, TensorId y) {
        return x == y ||
               (x != graph::absent && y != graph::absent && graph_[x].type.name == graph_[y].type.name &&
                assumptions_.assume(graph::Guard::alike(x, y)));
    };
    return a.ids == b.ids && a.order == b.order && a.capacity == b.capacity &&
           lie_alike(a.tensor, b.tensor) && lie_alike(a.placed_as, b.placed_as);
}

std::size_t Feeds::indices(Kind kind, const graph::Route& route, std::int64_t rows) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
        const Feed& feed = inputs_[i].first;
        if (feed.kind == kind && feed.route.grain == route.grain && alike(feed.route.to, route.to) &&
            alike(feed.route.from, route.from)) {
            return i;
        }
    }
    const std::size_t position = inputs_.size();
    add({kind, route}, ov::element::i32, {rows});
    if (kind == Kind::sources) {
        add({Kind::destinations, route}, ov::element::i32, {rows});
    }
    return position;
}

Value Feeds::pulled(const graph::Route& route, std::int64_t rows) {
    const std::size_t position = indices(Kind::pulled, route, rows);
    return inputs_[position].second;
}

std::pair<Value, Value> Feeds::pushed(const graph::Route& route, std::int64_t rows) {
    const std::size_t position = indices(Kind::sources, route, rows);
    return {inputs_[position].second, inputs_[position + 1].second};
}

ov::ParameterVector Feeds::finish(const ov::ResultVector& results, std::vector<Feed>& feeds) const {
    std::set<const ov::Node*> used;
    ov::traverse_nodes({results.begin(), results.end()},
                       [&](const std::shared_ptr<ov::Node>& node) { used.insert(node.get()); });
    ov::ParameterVector parameters;
    for (const auto& [feed, parameter] : inputs_) {
        if (used.contains(parameter.get())) {
            feeds.push_back(feed);
            parameters.push_back(parameter);
        }
    }
    return parameters;
}

}  // namespace ggml_openvino::lower
