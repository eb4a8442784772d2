// The ops on weights.

#include <openvino/op/clamp.hpp>
#include <openvino/op/variadic_split.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>
#include <vector>

#include "lower/axes.h"
#include "lower/rule.h"
#include "lower/rules/matmul.h"
#include "targets/device/builder.h"
#include "targets/device/overflow.h"
#include "targets/device/precision.h"
#include "targets/device/rules/rules.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using graph::Guard;
using graph::Node;
using graph::size;
using graph::TensorId;

bool is_matmul_on_weights(const graph::Graph& graph, const Node& node) {
    return node.op.name.text().starts_with("MUL_MAT") && graph[node.sources[0]].role == graph::Role::weight;
}

/// The node, and the later ones that differ from it only in having other weights of the same format, such as
/// those of Q, K and V. Those are claimed.
std::vector<const Node*> claim_siblings(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const auto [weights, x, ids] = unpack<3>(node.sources);
    const auto is_sibling = [&](const Node& other) {
        const auto matches = [&](int axis) {
            return l.assumptions().assume(
                Guard::same(size(other.sources[0], axis), size(node.sources[0], axis)));
        };
        return &other > &node && other.op == node.op && other.sources[1] == node.sources[1] &&
               other.sources[2] == node.sources[2] && !l.is_claimed(other) &&
               l.graph()[other.sources[0]].type.name == l.graph()[node.sources[0]].type.name &&
               builder.weights().has(other.sources[0]) && matches(2) && matches(3) &&
               (other.sources[2] == graph::absent || matches(1));
    };
    std::vector<const Node*> siblings{&node};
    for (const Node* other :
         builder.capabilities().tuned_kernels ? builder.uses().readers(x) : graph::UseLists::Nodes()) {
        if (is_sibling(*other) && !builder.uses().is_written_between(x, node, *other) &&
            (ids == graph::absent || !builder.uses().is_written_between(ids, node, *other))) {
            l.claim(*siblings.emplace_back(other));
        }
    }
    return siblings;
}

std::vector<TensorId> weights_of(const std::vector<const Node*>& nodes) {
    std::vector<TensorId> weights(nodes.size());
    std::ranges::transform(nodes, weights.begin(), [](const Node* node) { return node->sources[0]; });
    return weights;
}

/// The plugin passes a part of a split on with gaps between its rows. Its softmax fails on those, and its
/// matmul falls back to a reference kernel.
bool needs_packed_rows(const graph::Graph& graph, graph::UseLists::Nodes readers) {
    return std::ranges::any_of(readers, [&](const Node* reader) {
        return reader->op.name == "SOFT_MAX" || is_matmul_on_weights(graph, *reader);
    });
}

/// The part of a joined result that belongs to each node.
std::vector<Value> parts_of(DeviceBuilder& builder, Lowering& l, const Value& joined,
                            const std::vector<const Node*>& nodes) {
    if (nodes.size() == 1) {
        return {joined};
    }
    std::vector<std::int32_t> lengths(nodes.size());
    std::ranges::transform(nodes, lengths.begin(), [&](const Node* node) {
        return static_cast<std::int32_t>(l.assumptions().fix(size(node->sources[0], 1)));
    });
    std::vector<Value> parts =
        std::make_shared<ov::op::v1::VariadicSplit>(joined, integer(-1), integers(lengths))->outputs();
    std::int32_t first = 0;
    for (std::size_t i = 0; i < nodes.size(); first += lengths[i++]) {
        if (needs_packed_rows(l.graph(), builder.uses().readers(nodes[i]->result))) {
            parts[i] = gather(joined, count_to(integers({lengths[i]})) + integer(first), -1);
        }
    }
    return parts;
}

WeightUse use_of(const graph::Graph& graph, const Node& node) {
    const auto has_weights = std::bind_front(is_matmul_on_weights, std::cref(graph));
    return !graph.is_continued &&
                   std::none_of(&node + 1, graph.nodes.data() + graph.nodes.size(), has_weights)
               ? WeightUse::last_matmul
               : WeightUse::matmul;
}

/// Whether the node's result goes into a KV cache, by way of no more than a bias, a norm and a rotation.
bool feeds_cache(const graph::UseLists& uses, const graph::Graph& graph, const Node& node) {
    return std::ranges::any_of(uses.readers(node.result), [&](const Node* reader) {
        const graph::Name& op = reader->op.name;
        if (op == "SET_ROWS") {
            return graph[reader->result].role == graph::Role::state;
        }
        const bool passes_on = op == "ADD" || op == "MUL"
                                   ? graph[reader->sources[1]].role == graph::Role::weight
                                   : op == "ROPE" || op == "RMS_NORM" || op == "NORM" || op == "SCALE" ||
                                         op == "CONT" || op == "CONCAT";
        return passes_on && reader > &node && feeds_cache(uses, graph, *reader);
    });
}

void multiply_siblings(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const Capabilities& capabilities = builder.capabilities();
    const std::vector<const Node*> nodes = claim_siblings(builder, l, node);
    const WeightMatrix& matrix = builder.weights().matrix(weights_of(nodes), use_of(l.graph(), node));
    const Value x = l.read(node.sources[1]);
    // On three axes XMX rounds activations to 8 bits, for which groups of 16 have only a reference kernel. It
    // sums in f32 either way.
    const bool stays_f16 = capabilities.matrix_engines && (matrix.group == 16 || asks_for_f32_sums(node));
    const bool drops_axis = capabilities.tuned_kernels && !stays_f16 && x.get_partial_shape()[0] == 1;
    Value product = matrix.times(drops_axis ? squeeze(x, {0}) : x);
    if (capabilities.tuned_kernels && !capabilities.matrix_engines && asks_for_f32_sums(node)) {
        keep_matmul_in_f32(product);
    }
    const auto is_stored = [&](const Node* each) { return feeds_cache(builder.uses(), l.graph(), *each); };
    if (capabilities.fused_attention && std::ranges::any_of(nodes, is_stored)) {
        // This is part of the matmul's kernel, and turns NaN into a number too.
        product = make<ov::op::v0::Clamp>(product, -largest_in_cache, largest_in_cache);
    }
    const std::vector<Value> parts = parts_of(builder, l, product, nodes);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        l.write(nodes[i]->result, drops_axis ? unsqueeze(parts[i], {0}) : parts[i]);
    }
}

/// OpenVINO keeps a single matrix compressed, but not a batch of them. So each is a matmul of its own.
bool matmul_on_weights(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const TensorId weights = node.sources[0];
    const TensorId x = node.sources[1];
    if (!builder.weights().has(weights)) {
        return false;
    }
    if (l.assumptions().fix(size(weights, 2)) * l.assumptions().fix(size(weights, 3)) == 1) {
        multiply_siblings(builder, l, node);
        return true;
    }
    // Not a split, whose first part the GPU plugin would give to every matmul.
    const auto parts = [&](const Value& value, int axis) {
        const std::int64_t count = l.assumptions().fix(size(weights, axis));
        if (count == 1) {
            return std::vector{value};
        }
        const auto each = static_cast<std::int32_t>(l.assumptions().fix(size(x, axis)) / count);
        std::vector<Value> all;
        for (std::int32_t first = 0; std::ssize(all) < count; first += each) {
            all.push_back(gather(value, count_to(integers({each})) + integer(first), reversed(axis)));
        }
        return all;
    };
    const auto joined = [](const std::vector<Value>& values, int axis) {
        return values.size() == 1 ? values.front() : concat(values, reversed(axis));
    };
    std::vector<Value> outer;
    for (const Value& batch : parts(l.read(x), 3)) {
        std::vector<Value> inner;
        for (const Value& rows : parts(batch, 2)) {
            inner.push_back(builder.weights()
                                .matrix({weights}, WeightUse::matmul, std::ssize(inner), std::ssize(outer))
                                .times(rows));
        }
        outer.push_back(joined(inner, 2));
    }
    l.write(node.result, joined(outer, 3));
    return true;
}

/// One op, however many experts there are.
bool fused_experts(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const auto [weights, x, ids] = unpack<3>(node.sources);
    const graph::Number experts = size(weights, 2);
    const auto is_tiled = [&](int axis) {
        return l.assumptions().fix(size(node.sources[0], axis)) % 32 == 0;
    };
    if (!builder.capabilities().fused_experts || !builder.weights().has(weights) || !is_tiled(0) ||
        !is_tiled(1) || !l.assumptions().fixed(size(ids, 0)) || !l.assumptions().fixed(size(x, 1)) ||
        !l.sizes().broadcasts(x, node.result, 1)) {
        return false;
    }
    const std::vector<const Node*> nodes = claim_siblings(builder, l, node);
    const WeightMatrix& matrices = builder.weights().matrix(weights_of(nodes), WeightUse::experts);
    const Value rows = transpose(squeeze(l.read(x), {0}), {1, 0, 2});
    const Value chosen = squeeze(l.read_ids(node, 2, experts, formats::IdKind::expert), {0, 1});
    Value products;
    if (builder.are_ranks(ids, experts)) {
        products = matrices.times_chosen(rows, chosen);
    } else {
        // The kernel would follow a bad id out of bounds, and -1 stands for a row of zeros.
        const Value safe =
            in_range_or(chosen, integer(static_cast<std::int32_t>(l.assumptions().fix(experts))), integer(0));
        products = select(unsqueeze(transpose(equal(safe, chosen), {1, 0}), {2}),
                          matrices.times_chosen(rows, safe), scalar(0));
    }
    // Not `parts_of`, whose split OpenVINO 2026.5 would fuse into this op with SwiGLU, and then fail to run.
    const std::vector<Value> parts =
        nodes.size() == 1 ? std::vector{products} : split(products, 2, nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        l.write(nodes[i]->result, unsqueeze(transpose(parts[i], {1, 0, 2}), {0}));
    }
    return true;
}

bool matmul_for_each_expert(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const TensorId weights = node.sources[0];
    if (!builder.weights().has(weights)) {
        return false;
    }
    std::vector<Expert> experts;
    for (const std::int64_t count = l.assumptions().fix(size(weights, 2)); std::ssize(experts) < count;) {
        experts.emplace_back(
            std::bind_front(&WeightMatrix::times,
                            builder.weights().matrix({weights}, WeightUse::matmul, std::ssize(experts))));
    }
    matmul_by_expert(l, node, experts);
    return true;
}

/// Only the rows that are asked for are decoded.
bool rows_of_weights(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const TensorId table = node.sources[0];
    const auto single = [&](int axis) { return l.assumptions().assume(Guard::equals(size(table, axis), 1)); };
    if (!single(2) || !single(3) || !builder.weights().has(table)) {
        return false;
    }
    const Value ids = squeeze(l.read_ids(node, 1, size(table, 1), formats::IdKind::row), {0});
    l.write(node.result, builder.weights().matrix({table}, WeightUse::rows).rows(ids));
    return true;
}

constexpr std::array table{
    DeviceRule{"MUL_MAT", matmul_on_weights},
    DeviceRule{"MUL_MAT_ID", fused_experts},
    DeviceRule{"MUL_MAT_ID", matmul_for_each_expert},
    DeviceRule{"GET_ROWS", rows_of_weights},
};

}  // namespace

std::span<const DeviceRule> weight_rules() {
    return table;
}

}  // namespace ggml_openvino::device
