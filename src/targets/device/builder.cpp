// A view that is a whole tensor in some order of axes becomes a reshape and a transpose. Any other becomes a
// gather or a scatter, by an index map.

#include "targets/device/builder.h"

#include <openvino/core/model.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/reduce_mean.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/scatter_update.hpp>
#include <openvino/op/shape_of.hpp>

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <utility>

#include "base/error.h"
#include "lower/axes.h"
#include "targets/device/precision.h"
#include "targets/device/rounding.h"
#include "targets/device/rules/rules.h"
#include "targets/device/sinking.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using namespace ov::op;
using graph::DenseView;
using graph::Guard;
using graph::Order;
using graph::Role;
using graph::TensorId;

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

DeviceBuilder::DeviceBuilder(const graph::Graph& graph, graph::Assumptions& assumptions,
                             const Capabilities& capabilities, LocateWeights locate)
    : graph_(graph),
      assumptions_(assumptions),
      capabilities_(capabilities),
      uses_(graph),
      inputs_(graph, assumptions, capabilities),
      resident_(graph, assumptions, uses_, capabilities, inputs_),
      sizes_(assumptions, *this, capabilities.static_shapes),
      weights_(graph, assumptions, capabilities, inputs_, std::move(locate)) {}

bool DeviceBuilder::lower(Lowering& l, const graph::Node& node) {
    follow_residual(node);
    const bool lowered = apply_device_rule(*this, l, node);
    wants_f32_ =
        !lowered && asks_for_f32_sums(node) && capabilities_.tuned_kernels && !capabilities_.matrix_engines;
    return lowered;
}

void DeviceBuilder::follow_residual(const graph::Node& node) {
    if (capabilities_.computes_in_f16 && (node.op.name == "RMS_NORM" || node.op.name == "NORM")) {
        const graph::UseLists::Nodes writers = uses_.writers(node.sources[0]);
        if (writers.size() == 1 && writers[0]->op.name == "ADD" && writers[0]->result == node.sources[0]) {
            const Value means =
                make<v1::ReduceMean>(read(node.sources[0]), integers({3}), /*keep_dims=*/true);
            residual_ = {dense_view(node.result),
                         sizes_.masked(sizes_.masked(means, 1, graph::size(node.result, 1)), 2,
                                       graph::size(node.result, 2))};
        }
    }
}

DenseView DeviceBuilder::dense_view(TensorId tensor, const Order& order) {
    DenseView made{.tensor = tensor, .placed_as = tensor, .order = order};
    if (sizes_.pads()) {
        std::ranges::reverse_copy(sizes_.known(tensor), made.capacity.begin());
    }
    return made;
}

std::int64_t DeviceBuilder::rows_of(const DenseView& view, std::int64_t grain) const {
    const graph::Index& sizes = view.capacity;
    return sizes_.pads() ? sizes[0] * sizes[1] * sizes[2] * sizes[3] / grain : -1;
}

Value DeviceBuilder::gathered(const Value& x, const DenseView& from, const DenseView& to) {
    const graph::IndexMap index_map = assumptions_.index_map(from, to);
    const Value indices = inputs_.gather_indices(index_map, rows_of(to, index_map.grain));
    // For the added axis, see `ResidentState::gathered`.
    const Value rows = gather(as_rows(x, index_map.grain),
                              capabilities_.tuned_kernels ? unsqueeze(indices, {0}) : indices, 0);
    return sizes_.shaped(rows, to.tensor, to.order);
}

Value DeviceBuilder::scattered(const Write& write, const Value& onto, const DenseView& to) {
    const graph::IndexMap index_map = assumptions_.index_map(write.view, to);
    const auto [sources, destinations] =
        inputs_.scatter_indices(index_map, rows_of(write.view, index_map.grain));
    const Value rows = as_rows(onto, index_map.grain);
    Value updates = as_rows(write.value, index_map.grain);
    if (sizes_.pads()) {
        updates = concat({updates, slice(rows, 0, integers({0}), integers({1}))}, 0);
    }
    const Value updated =
        make<v3::ScatterUpdate>(rows, destinations, gather(updates, sources, 0), integer(0));
    return shaped_like(updated, onto);
}

Value DeviceBuilder::reshaped(const Value& x, TensorId from, TensorId to) {
    if (sizes_.reshapes(from, to)) {
        return sizes_.reshaped(x, from, to);
    }
    std::array views{dense_view(from), dense_view(to)};
    views[0].placed_as = views[1].placed_as = graph::absent;
    return gathered(x, views[0], views[1]);
}

bool DeviceBuilder::is_columns(TensorId view) {
    const TensorId root = graph_[view].root;
    const auto has_same = [&](int field) {
        return assumptions_.assume(Guard::same({view, field}, {root, field}));
    };
    // The outer sizes, and all strides.
    return graph_[root].type.block_elements == 1 && graph_[view].type.name == graph_[root].type.name &&
           std::ranges::all_of(std::array{1, 2, 3, 4, 5, 6, 7}, has_same);
}

Value DeviceBuilder::view_of(const Value& root, TensorId tensor) {
    const TensorId owner = graph_[tensor].root;
    if (tensor == owner) {
        return root;
    }
    assumptions_.require(Guard::whole(owner));
    if (const auto order = assumptions_.find_order(Guard::whole, tensor);
        order && sizes_.reshapes(owner, tensor, *order)) {
        return in_natural_order(sizes_.reshaped(root, owner, tensor, *order), *order);
    }
    // Such as the last tokens of a short convolution, for which an index map would name each element in each
    // run.
    if (capabilities_.tuned_kernels && !assumptions_.fixed(graph::size(owner, 0)) && is_columns(tensor)) {
        const Value first =
            look_up({{tensor, graph::Layout::offset_field}}) / integers({graph_[owner].type.block_bytes});
        return slice(root, 3, first, first + sizes_.size(tensor, 0));
    }
    const Order order = assumptions_.find_order(Guard::nested, tensor).value_or(graph::natural);
    return in_natural_order(gathered(root, dense_view(owner), dense_view(tensor, order)), order);
}

Value DeviceBuilder::brought_in(const DenseView& view, bool is_cache) {
    if (resident_.holds(view.tensor)) {
        return sizes_.shaped(resident_.gathered(view), view.tensor, view.order);
    }
    std::vector<std::int64_t> shape = sizes_.known(view.tensor, view.order);
    // A view of a cache is never empty, and the sizes of its heads spare OpenVINO work in every run.
    if (!sizes_.pads() && is_cache) {
        std::ranges::transform(view.order, shape.rbegin(), [&](int axis) {
            return assumptions_.steady({view.tensor, axis}).value_or(-1);
        });
    }
    return inputs_.elements(view, shape);
}

std::optional<Value> DeviceBuilder::read_resident_rows(const graph::Node& get_rows) {
    const auto [table, ids] = unpack<2>(get_rows.sources);
    const auto touches_table = [&](const Write& write) { return root_of(write) == graph_[table].root; };
    const auto has_addresses = [&](const Write& write) {
        return !touches_table(write) || assumptions_.assume(Guard::nested(write.view.tensor, graph::natural));
    };
    if (!resident_.holds(table) || !is_known_ahead(ids) || !std::ranges::all_of(writes_, has_addresses)) {
        return std::nullopt;
    }
    const DenseView view{.tensor = get_rows.result, .placed_as = table, .ids = ids};
    Value rows = sizes_.shaped(resident_.gathered(view), view.tensor);
    for (const Write& write : writes_) {
        rows = touches_table(write) ? scattered(write, rows, view) : rows;
    }
    return rows;
}

Value DeviceBuilder::read_given(TensorId tensor) {
    const TensorId root = graph_[tensor].root;
    const auto touches_root = [&](const Write& write) { return root_of(write) == root; };
    const auto as_stored = [&](const Write& write) { return rounded(write.value, format_of(graph_[root])); };

    // The result of an op that works in place is just what it wrote.
    const auto last = std::find_if(writes_.rbegin(), writes_.rend(), touches_root);
    if (last != writes_.rend() && last->view.tensor == tensor && last->view.ids == graph::absent) {
        return as_stored(*last);
    }
    const std::optional<Order> nested = assumptions_.find_order(Guard::nested, tensor);
    if (!nested && tensor != root) {
        return view_of(read_given(root), tensor);
    }
    if (!input_views_.contains(tensor)) {
        const DenseView whole = dense_view(tensor, nested.value_or(graph::natural));
        input_views_[tensor] = {whole,
                                brought_in(whole, last != writes_.rend() && last->view.ids != graph::absent)};
    }
    InputView& input = input_views_.at(tensor);
    for (; input.writes < writes_.size(); ++input.writes) {
        if (const Write& write = writes_[input.writes]; touches_root(write)) {
            assumptions_.require(Guard::nested(tensor, input.view.order));
            input.value = scattered({write.view, as_stored(write)}, input.value, input.view);
        }
    }
    return in_natural_order(input.value, input.view.order);
}

Value DeviceBuilder::read(TensorId tensor) {
    const TensorId root = graph_[tensor].root;
    const Role role = graph_[root].role;
    if (role == Role::input || role == Role::state || (role == Role::weight && sizes_.pads())) {
        return read_given(tensor);
    }
    if (role != Role::weight) {
        const std::pair key{tensor, made_.at(root)};
        if (!views_.contains(key)) {
            views_[key] = view_of(rounded(key.second, format_of(graph_[root])), tensor);
        }
        return views_.at(key);
    }
    const TensorId constant = weights_.has(tensor) ? tensor : root;
    const Value value = weights_.dense(constant);
    return constant == tensor ? value : view_of(value, tensor);
}

Value DeviceBuilder::conformed(Value value, TensorId tensor) {
    const ov::element::Type type = value_type(graph_[tensor]);
    if (value.get_element_type() != type) {
        value = make<v0::Convert>(value, type);
    }
    if (sizes_.pads()) {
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

void DeviceBuilder::store(const Write& write) {
    const TensorId root = root_of(write);
    if (graph_[root].role == Role::state) {
        watched_ = residual_;
        if (write.view.ids != graph::absent && resident_.holds(root)) {
            resident_.update(write.view, write.value);
        } else {
            writes_.push_back(write);
        }
        return;
    }
    assumptions_.require(Guard::whole(root));
    const TensorId tensor = write.view.tensor;
    if (write.view.ids == graph::absent && assumptions_.assume(Guard::whole(tensor))) {
        made_[root] = reshaped(write.value, tensor, root);
    } else {
        made_[root] = scattered(write, made_.at(root), dense_view(root));
    }
}

void DeviceBuilder::write(TensorId tensor, const Value& value) {
    if (std::exchange(wants_f32_, false)) {
        keep_matmul_in_f32(value);
    }
    if (graph_[tensor].root == tensor && graph_[tensor].role != Role::state) {
        assumptions_.require(Guard::whole(tensor));
        made_[tensor] = conformed(value, tensor);
    } else {
        store({dense_view(tensor), conformed(value, tensor)});
    }
}

bool DeviceBuilder::is_known_ahead(TensorId tensor) const {
    const TensorId root = graph_[tensor].root;
    return !made_.contains(root) && !resident_.holds(root) &&
           std::ranges::none_of(writes_, [&](const Write& write) { return root_of(write) == root; });
}

std::vector<TensorId> DeviceBuilder::views_read(TensorId tensor) const {
    std::vector<TensorId> views;
    for (const graph::Node* reader : uses_.readers(tensor)) {
        std::ranges::copy_if(reader->sources, std::back_inserter(views), [&](TensorId source) {
            return source != graph::absent && graph_[source].root == graph_[tensor].root;
        });
    }
    return views;
}

void DeviceBuilder::define_view(TensorId view, const Value& value) {
    if (const auto root = made_.find(graph_[view].root); root != made_.end()) {
        views_[{view, root->second}] = conformed(value, view);
    }
}

void DeviceBuilder::write_rows(TensorId tensor, TensorId rows, TensorId ids) {
    DenseView written = dense_view(rows);
    written.placed_as = tensor;
    written.ids = ids;
    store({written, read(rows)});
}

bool DeviceBuilder::are_ranks(TensorId ids, graph::Number count) {
    const graph::UseLists::Nodes writers = uses_.writers(ids);
    return writers.size() == 1 && (writers[0]->op.name == "ARGSORT" || writers[0]->op.name == "TOP_K") &&
           assumptions_.assume(Guard::same(graph::size(writers[0]->sources[0], 0), count));
}

Value DeviceBuilder::read_ids(const graph::Node& node, std::size_t index, graph::Number count,
                              formats::IdKind kind) {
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

/// The last tokens have outputs, which show an overflow themselves. So in generation this is empty, and costs
/// no copy.
Value DeviceBuilder::watch() {
    const auto& [view, means] = watched_.value();
    const std::vector<TensorId> returned = graph_.returned();
    if (sizes_.pads() || returned.empty()) {
        return means;
    }
    const Value unseen = sizes_.size(view.tensor, 1) - sizes_.size(returned.back(), 1);
    return slice(means, 2, integers({0}), maximum(unseen, integer(0)));
}

ov::ResultVector DeviceBuilder::make_results(DevicePorts& ports,
                                             const std::vector<ResidentState::InPlace>& updates) {
    using Kind = ModelOutput::Kind;
    ov::ResultVector results;
    const auto add = [&](Kind kind, const DenseView& view, const Value& value) {
        ports.outputs.push_back({.kind = kind, .view = view});
        results.push_back(std::make_shared<v0::Result>(value));
    };
    // These come first, where `finish` and the checks of ids look for them.
    for (const Value& ids : computed_ids_) {
        add(Kind::ids, {}, ids);
    }
    for (const ResidentState::InPlace& update : updates) {
        add(Kind::in_place, update.written, update.updated);
    }
    for (const Write& write : writes_) {
        const TensorId root = root_of(write);
        if (!resident_.holds(root)) {
            add(Kind::to_host, write.view, write.value);
            continue;
        }
        for (const TensorId read : resident_.unfinished_reads(root, write.value)) {
            ports.hazards.push_back({static_cast<std::int32_t>(results.size()), read});
        }
        // A kernel must make this result. Where a reshape does, the GPU plugin puts that one's sizes into the
        // state too.
        add(Kind::to_device, write.view,
            converted(write.value * inputs_.one(), element_type(format_of(graph_[root]))));
    }
    if (watched_) {
        add(Kind::watch, {}, watch());
    }
    return results;
}

Lowered DeviceBuilder::finish() {
    for (const TensorId root : graph_.returned()) {
        writes_.push_back({dense_view(root), made_.at(root)});
    }
    DevicePorts ports{.inputs = {}, .outputs = {}, .hazards = {}, .id_checks = id_checks_};
    const std::vector<ResidentState::InPlace> updates = resident_.finish();
    const ov::ResultVector results = make_results(ports, updates);
    if (!capabilities_.activates_reshapes) {
        shield_activations(results, [&] { return inputs_.one(); });
    }
    auto model = std::make_shared<ov::Model>(results, inputs_.finish(results, ports.inputs), "ggml");
    for (std::size_t i = 0; i < updates.size(); ++i) {
        const auto cache = ov::as_type_ptr<v0::Parameter>(updates[i].cache.get_node_shared_ptr());
        ports.outputs[computed_ids_.size() + i].input =
            static_cast<std::int32_t>(model->get_parameter_index(cache));
    }
    if (sizes_.pads()) {
        check_static(*model);
    }
    if (capabilities_.tuned_kernels) {
        sink_changes_of_shape(*model);
        ov::OutputVector f32_state;
        for (std::size_t i = 0; i < results.size(); ++i) {
            const TensorId written = ports.outputs[i].view.placed_as;
            if (written != graph::absent && graph_[written].role == Role::state &&
                graph_[written].type.name == "f32") {
                f32_state.emplace_back(results[i]);
            }
        }
        keep_f32_where_needed(*model, inputs_.f32_state(), f32_state);
    }
    return {std::move(model), ports.encode()};
}

}  // namespace ggml_openvino::device
