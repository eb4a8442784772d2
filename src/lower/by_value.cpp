#include "lower/by_value.h"

#include <openvino/core/model.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/scatter_update.hpp>
#include <openvino/op/shape_of.hpp>

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.h"
#include "lower/axes.h"
#include "lower/rounding.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;
using graph::Guard;
using graph::Order;
using graph::Role;
using graph::TensorId;
using graph::Window;

Value in_natural_order(const Value& x, const Order& order) {
    if (order == graph::natural) {
        return x;
    }
    std::vector<std::int32_t> axes(4);
    for (int place = 0; place < 4; ++place) {
        axes[static_cast<std::size_t>(reversed(order[static_cast<std::size_t>(place)]))] = reversed(place);
    }
    return transpose(x, axes);
}

/// Rows of one element get no axis of their own: OpenVINO would take the reshape back for an unsqueeze.
Value as_rows(const Value& x, std::int64_t grain) {
    return grain == 1 ? flat(x) : reshape(x, integers({-1, static_cast<std::int32_t>(grain)}));
}

Value shaped_like(const Value& x, const Value& other) {
    std::vector<std::int32_t> pattern;
    for (const ov::Dimension& size : other.get_partial_shape()) {
        pattern.push_back(size.is_static() ? static_cast<std::int32_t>(size.get_length()) : -1);
    }
    return reshape(x, std::ranges::count(pattern, -1) <= 1 ? integers(pattern)
                                                           : make<v3::ShapeOf>(other, ov::element::i32));
}

void check_static(const ov::Model& model) {
    for (const auto& node : model.get_ops()) {
        for (const Value& output : node->outputs()) {
            if (output.get_partial_shape().is_dynamic()) {
                throw Error("{} has the shape {}, which the static target cannot take", node->get_type_name(),
                            output.get_partial_shape().to_string());
            }
        }
    }
}

}  // namespace

ByValue::ByValue(const graph::Graph& graph, graph::Assumptions& assumptions, const Options& options)
    : graph_(graph),
      assumptions_(assumptions),
      feeds_(graph, assumptions, options.has_f16),
      sizes_(assumptions, feeds_.geometry(), options.target == Target::static_shapes),
      constants_(graph, assumptions, options) {}

Window ByValue::window(TensorId tensor, const Order& order) {
    Window made{.tensor = tensor, .placed_as = tensor, .order = order};
    if (sizes_.is_static()) {
        std::ranges::reverse_copy(sizes_.known(tensor), made.capacity.begin());
    }
    return made;
}

std::int64_t ByValue::rows_of(const Window& window, std::int64_t grain) const {
    const graph::Index& sizes = window.capacity;
    return sizes_.is_static() ? sizes[0] * sizes[1] * sizes[2] * sizes[3] / grain : -1;
}

Value ByValue::pull(const Value& x, const Window& from, const Window& to) {
    const graph::Route route = assumptions_.route(from, to);
    const Value rows = gather(as_rows(x, route.grain), feeds_.pulled(route, rows_of(to, route.grain)), 0);
    return sizes_.shaped(rows, to.tensor, to.order);
}

Value ByValue::push(const Write& write, const Value& onto, const Window& to) {
    const graph::Route route = assumptions_.route(write.window, to);
    const auto [sources, destinations] = feeds_.pushed(route, rows_of(write.window, route.grain));
    const Value rows = as_rows(onto, route.grain);
    Value updates = as_rows(write.value, route.grain);
    if (sizes_.is_static()) {
        updates = concat({updates, slice(rows, 0, integers({0}), integers({1}))}, 0);
    }
    const Value updated =
        make<v3::ScatterUpdate>(rows, destinations, gather(updates, sources, 0), integer(0));
    return shaped_like(updated, onto);
}

Value ByValue::reshaped(const Value& x, TensorId from, TensorId to) {
    if (sizes_.reshapes(from, to)) {
        return sizes_.reshaped(x, from, to);
    }
    std::array windows{window(from), window(to)};
    windows[0].placed_as = windows[1].placed_as = graph::absent;
    return pull(x, windows[0], windows[1]);
}

Value ByValue::view_of(const Value& root, TensorId tensor) {
    const TensorId owner = graph_[tensor].root;
    if (tensor == owner) {
        return root;
    }
    assumptions_.require(Guard::whole(owner));
    if (const auto order = assumptions_.find_order(Guard::whole, tensor);
        order && sizes_.reshapes(owner, tensor, *order)) {
        return in_natural_order(sizes_.reshaped(root, owner, tensor, *order), *order);
    }
    const Order order = assumptions_.find_order(Guard::nested, tensor).value_or(graph::natural);
    return in_natural_order(pull(root, window(owner), window(tensor, order)), order);
}

Value ByValue::read_given(TensorId tensor) {
    const TensorId root = graph_[tensor].root;
    const auto touches_root = [&](const Write& write) { return root_of(write) == root; };
    const auto as_stored = [&](const Write& write) { return rounded(write.value, format_of(graph_[root])); };

    // The result of an op that works in place is just what it wrote.
    const auto last = std::find_if(writes_.rbegin(), writes_.rend(), touches_root);
    if (last != writes_.rend() && last->window.tensor == tensor && last->window.ids == graph::absent) {
        return as_stored(*last);
    }
    const std::optional<Order> nested = assumptions_.find_order(Guard::nested, tensor);
    if (!nested && tensor != root) {
        return view_of(read_given(root), tensor);
    }
    if (!fed_.contains(tensor)) {
        const Window whole = window(tensor, nested.value_or(graph::natural));
        std::vector<std::int64_t> shape = sizes_.known(tensor, whole.order);
        // A view of a cache is never empty, and the sizes of its heads spare OpenVINO work in every run.
        if (!sizes_.is_static() && last != writes_.rend() && last->window.ids != graph::absent) {
            std::ranges::transform(whole.order, shape.rbegin(), [&](int axis) {
                return assumptions_.steady({tensor, axis}).value_or(-1);
            });
        }
        fed_[tensor] = {whole, feeds_.elements(whole, shape)};
    }
    Fed& fed = fed_.at(tensor);
    for (; fed.writes < writes_.size(); ++fed.writes) {
        if (const Write& write = writes_[fed.writes]; touches_root(write)) {
            assumptions_.require(Guard::nested(tensor, fed.window.order));
            fed.value = push({write.window, as_stored(write)}, fed.value, fed.window);
        }
    }
    return in_natural_order(fed.value, fed.window.order);
}

Value ByValue::read(TensorId tensor) {
    const TensorId root = graph_[tensor].root;
    if (graph_[root].role == Role::input || graph_[root].role == Role::state) {
        return read_given(tensor);
    }
    if (graph_[root].role != Role::weight) {
        const std::pair key{tensor, made_.at(root)};
        if (!views_.contains(key)) {
            views_[key] = view_of(rounded(key.second, format_of(graph_[root])), tensor);
        }
        return views_.at(key);
    }
    const TensorId constant = constants_.has(tensor) ? tensor : root;
    const Value value = sizes_.fitted(constants_.dense(constant), constant);
    return constant == tensor ? value : view_of(value, tensor);
}

Value ByValue::conformed(Value value, TensorId tensor) {
    const ov::element::Type type = value_type(graph_[tensor]);
    if (value.get_element_type() != type) {
        value = make<v0::Convert>(value, type);
    }
    if (sizes_.is_static()) {
        return sizes_.fitted(value, tensor);
    }
    // OpenVINO fuses more where it knows more, and sizes that came through state are unknown to it.
    const std::vector<std::int64_t> known = sizes_.known(tensor);
    if (value.get_partial_shape().refines(known)) {
        return value;
    }
    std::vector<std::int32_t> pattern(known.begin(), known.end());
    std::ranges::replace(pattern, -1, 0);
    return make<v1::Reshape>(value, integers(pattern), /*special_zero=*/true);
}

void ByValue::store(const Write& write) {
    const TensorId root = root_of(write);
    if (graph_[root].role == Role::state) {
        writes_.push_back(write);
        return;
    }
    assumptions_.require(Guard::whole(root));
    const TensorId tensor = write.window.tensor;
    if (write.window.ids == graph::absent && assumptions_.assume(Guard::whole(tensor))) {
        made_[root] = reshaped(write.value, tensor, root);
    } else {
        made_[root] = push(write, made_.at(root), window(root));
    }
}

void ByValue::write(TensorId tensor, const Value& value) {
    if (graph_[tensor].root == tensor && graph_[tensor].role != Role::state) {
        assumptions_.require(Guard::whole(tensor));
        made_[tensor] = conformed(value, tensor);
    } else {
        store({window(tensor), conformed(value, tensor)});
    }
}

bool ByValue::is_known_ahead(TensorId tensor) const {
    const TensorId root = graph_[tensor].root;
    return !made_.contains(root) &&
           std::ranges::none_of(writes_, [&](const Write& write) { return root_of(write) == root; });
}

void ByValue::write_rows(TensorId tensor, TensorId rows, TensorId ids) {
    Window written = window(rows);
    written.placed_as = tensor;
    written.ids = ids;
    store({written, read(rows)});
}

bool ByValue::are_ranks(TensorId ids, graph::Number count) {
    const auto writes_them = [&](const graph::Node& node) {
        return graph_[node.result].root == graph_[ids].root;
    };
    const auto maker = std::ranges::find_if(graph_.nodes, writes_them);
    return std::ranges::count_if(graph_.nodes, writes_them) == 1 &&
           (maker->op.name == "ARGSORT" || maker->op.name == "TOP_K") &&
           assumptions_.assume(Guard::same(graph::size(maker->sources[0], 0), count));
}

Value ByValue::checked_ids(const graph::Node& node, std::size_t index, graph::Number count,
                           kernels::IdKind kind) {
    IdCheck check{node.sources.at(index), node.result, count, kind};
    Value ids = read(check.ids);
    if (is_known_ahead(check.ids)) {
        id_checks_.push_back(check);
    } else if (!are_ranks(check.ids, count)) {
        check.output =
            static_cast<std::int32_t>(std::ranges::find(computed_ids_, ids) - computed_ids_.begin());
        if (check.output == std::ssize(computed_ids_)) {
            computed_ids_.push_back(ids);
        }
        id_checks_.push_back(check);
    }
    return ids;
}

Lowered ByValue::finish() {
    for (const TensorId root : graph_.returned()) {
        writes_.push_back({window(root), made_.at(root)});
    }
    Lowered lowered;
    ov::ResultVector results;
    for (const auto& [window, value] : writes_) {
        lowered.interface.writes.push_back(window);
        results.push_back(std::make_shared<v0::Result>(value));
    }
    lowered.interface.id_checks = id_checks_;
    for (const Value& ids : computed_ids_) {
        results.push_back(std::make_shared<v0::Result>(ids));
    }
    lowered.model =
        std::make_shared<ov::Model>(results, feeds_.finish(results, lowered.interface.feeds), "ggml");
    if (sizes_.is_static()) {
        check_static(*lowered.model);
    }
    return lowered;
}

}  // namespace ggml_openvino::lower
