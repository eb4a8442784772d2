// What stands around the experts of a MoE block, in as few kernels as it takes: choosing them, and summing
// their results.

#include <openvino/op/clamp.hpp>
#include <openvino/op/gather_elements.hpp>
#include <openvino/op/topk.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "lower/axes.h"
#include "lower/rule.h"
#include "targets/device/builder.h"
#include "targets/device/rules/rules.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using graph::Guard;
using graph::Node;
using graph::size;
using graph::TensorId;
using namespace ov::op;

graph::Number stride(TensorId tensor, int axis) {
    return {tensor, 4 + axis};
}

graph::Number offset(TensorId tensor) {
    return {tensor, graph::Layout::offset_field};
}

/// llama.cpp sorts all experts, and reads a view of the first few.
bool sort_as_far_as_is_read(DeviceBuilder& builder, Lowering& l, const Node& node) {
    if (!builder.capabilities().tuned_kernels) {
        return false;
    }
    const Value x = l.read(node.sources[0]);
    const auto first = [&](const Value& count) {
        return std::make_shared<v11::TopK>(x, count, 3,
                                           node.op.params[0] == 0 ? TopKMode::MIN : TopKMode::MAX,
                                           TopKSortType::SORT_VALUES, ov::element::i32)
            ->output(1);
    };
    l.write(node.result, first(squeeze(l.sizes().size(node.result, 0), {0})));
    for (const TensorId view : builder.views_read(node.result)) {
        if (const std::optional<std::int64_t> count = l.assumptions().fixed(size(view, 0));
            count && view != node.result && l.assumptions().assume(Guard::equals(offset(view), 0)) &&
            builder.is_columns(view)) {
            const auto build = [&] { return std::vector{first(integer(static_cast<std::int32_t>(*count)))}; };
            builder.define_view(view, l.shared({node.op, *count, {x}}, build).front());
        }
    }
    return true;
}

/// A table of one number for each expert, with a row of ids for each token. Mostly the sort has those at
/// hand.
bool scores_of_chosen(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const auto [table, ids] = unpack<2>(node.sources);
    if (!builder.capabilities().tuned_kernels || l.assumptions().fixed(size(table, 0)) != 1 ||
        l.assumptions().fixed(size(table, 3)) != 1 || !builder.are_ranks(ids, size(table, 1))) {
        return false;
    }
    const Value chosen = l.read(ids);
    const TensorId root = l.graph()[table].root;
    const auto* sort = ov::as_type<v11::TopK>(chosen.get_node());
    const bool sorted_these = sort != nullptr && l.graph()[root].role == graph::Role::temporary &&
                              sort->input_value(0) == l.read(root) &&
                              l.assumptions().assume(Guard::whole(table));
    const Value scores = sorted_these
                             ? chosen.get_node()->output(0)
                             : make<v6::GatherElements>(transpose(l.read(table), {0, 3, 1, 2}), chosen, 3);
    l.write(node.result, l.sizes().shaped(scores, node.result));
    return true;
}

/// The plugin takes a division by a maximum for a norm, and would convert to f32 and back around it.
bool clamp_in_one_op(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const float low = std::max(node.op.f32_param(0), std::numeric_limits<float>::lowest());
    const float high = std::min(node.op.f32_param(1), std::numeric_limits<float>::max());
    if (!builder.capabilities().tuned_kernels || !(low < high)) {
        return false;
    }
    l.write(node.result, make<v0::Clamp>(l.read(node.sources[0]), low, high));
    return true;
}

/// Whether the view has one slot of [width, slots, tokens].
bool is_slot(graph::Assumptions& assumptions, TensorId view, TensorId root, std::int64_t slot) {
    const auto holds = [&](const Guard& guard) { return assumptions.assume(guard); };
    return holds(Guard::same(size(view, 0), size(root, 0))) &&
           holds(Guard::same(size(view, 1), size(root, 2))) && holds(Guard::equals(size(view, 2), 1)) &&
           holds(Guard::equals(size(view, 3), 1)) && holds(Guard::same(stride(view, 0), stride(root, 0))) &&
           holds(Guard::same(stride(view, 1), stride(root, 2))) &&
           holds(Guard::equals(offset(view), slot * assumptions.fix(stride(root, 1))));
}

/// Whether the readers of the node's result add up its slots, one after the other, and do nothing else.
bool is_summed_over_slots(DeviceBuilder& builder, Lowering& l, const Node& node, std::int64_t slots) {
    const graph::Graph& graph = l.graph();
    const graph::UseLists::Nodes sums = builder.uses().readers(node.result);
    if (graph[node.result].role != graph::Role::temporary ||
        builder.uses().writers(node.result).size() != 1 || slots < 2 || std::ssize(sums) != slots - 1) {
        return false;
    }
    const auto has_slot = [&](TensorId view, std::int64_t slot) {
        return graph[view].root == node.result && is_slot(l.assumptions(), view, node.result, slot);
    };
    const Node* before = nullptr;
    std::int64_t slot = 1;
    for (const Node* sum : sums) {
        if (sum->op.name != "ADD" || graph[sum->result].root != sum->result ||
            !has_slot(sum->sources[1], slot++) ||
            !(before == nullptr
                  ? has_slot(sum->sources[0], 0)
                  : sum->sources[0] == before->result && sole_reader(builder, graph, *before) == sum)) {
            return false;
        }
        before = sum;
    }
    return true;
}

/// ggml adds the slots one by one, each a view that would need a kernel of its own.
bool weighted_sum_of_slots(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const auto [results, weights] = unpack<2>(node.sources);
    graph::Assumptions& assumptions = l.assumptions();
    const graph::UseLists::Nodes sums = builder.uses().readers(node.result);
    if (!builder.capabilities().tuned_kernels || sums.empty() || assumptions.fixed(size(weights, 0)) != 1 ||
        assumptions.fixed(size(results, 3)) != 1 || !assumptions.fixed(size(results, 0)) ||
        !assumptions.assume(Guard::same(size(weights, 1), size(results, 1))) ||
        !assumptions.assume(Guard::same(size(weights, 2), size(results, 2))) ||
        !is_summed_over_slots(builder, l, node, assumptions.fixed(size(results, 1)).value_or(0))) {
        return false;
    }
    for (const Node* sum : sums) {
        l.claim(*sum);
    }
    const TensorId total = sums.back()->result;
    const auto size_of = [&](int axis) {
        return static_cast<std::int32_t>(assumptions.fix(size(node.result, axis)));
    };
    // Not a matmul for each token: the GPU plugin divides by zero if a batch has none.
    const Value weighed = transpose(squeeze(l.read(results), {0}), {1, 0, 2}) *
                          transpose(reshape(l.read(weights), integers({-1, size_of(1), 1})), {1, 0, 2});
    l.write(total, unsqueeze(sum(weighed, 0), {0}));
    return true;
}

constexpr std::array table{
    DeviceRule{"ARGSORT", sort_as_far_as_is_read},
    DeviceRule{"GET_ROWS", scores_of_chosen},
    DeviceRule{"CLAMP", clamp_in_one_op},
    DeviceRule{"MUL", weighted_sum_of_slots},
};

}  // namespace

std::span<const DeviceRule> router_rules() {
    return table;
}

}  // namespace ggml_openvino::device
