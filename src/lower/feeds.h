#pragma once

#include <openvino/op/parameter.hpp>
#include <openvino/op/result.hpp>

#include <memory>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "lower/interface.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

/// The inputs of a model that has no kernels. Layers that take the same route share its indices.
class Feeds {
public:
    Feeds(const graph::Graph& graph, graph::Assumptions& assumptions, bool has_f16);

    [[nodiscard]] Value geometry() const { return inputs_[0].second; }
    [[nodiscard]] Value factors() const { return inputs_[1].second; }

    /// As f32 or i32.
    Value elements(const graph::Window& window, const std::vector<std::int64_t>& shape);

    // `rows` is how many indices there are, or -1 if that changes.
    Value pulled(const graph::Route& route, std::int64_t rows);
    std::pair<Value, Value> pushed(const graph::Route& route, std::int64_t rows);

    /// The inputs that the results depend on. `feeds` gets their meanings.
    ov::ParameterVector finish(const ov::ResultVector& results, std::vector<Feed>& feeds) const;

private:
    Value add(const Feed& feed, ov::element::Type type, const ov::PartialShape& shape);

    /// The position of the indices of that kind, which are added unless some will always be the same.
    std::size_t indices(Feed::Kind kind, const graph::Route& route, std::int64_t rows);
    bool alike(const graph::Window& a, const graph::Window& b);

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    bool has_f16_;
    std::vector<std::pair<Feed, std::shared_ptr<ov::op::v0::Parameter>>> inputs_;
};

}  // namespace ggml_openvino::lower
