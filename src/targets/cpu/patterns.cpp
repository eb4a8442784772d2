// Patterns match on structure. Their few guards hold for any batch, so that one program still serves all.

#include "targets/cpu/patterns.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <vector>

#include "lower/lowering.h"
#include "lower/rules/rope.h"
#include "targets/cpu/builder.h"

namespace ggml_openvino::cpu {
namespace {

using graph::Guard;
using graph::Node;
using graph::Role;
using graph::TensorId;

/// The nodes that take a delta net's state from the cache, and put the new one back.
struct StateUpdate {
    const Node* gather;
    const Node* store;
};

/// The node that makes a temporary, if no other writes to it.
const Node* sole_writer(const CpuBuilder& builder, const graph::Graph& graph, TensorId tensor) {
    const graph::UseLists::Nodes writers = builder.uses().writers(tensor);
    return graph[tensor].role == Role::temporary && writers.size() == 1 ? writers.front() : nullptr;
}

/// The CPY of the node's result that is the next use of the cache, if there is one.
const Node* store_after(const CpuBuilder& builder, const graph::Graph& graph, const Node& node,
                        TensorId cache) {
    const auto first_of = [&](graph::UseLists::Nodes nodes) {
        const auto found = std::ranges::lower_bound(nodes, &node);
        return found != nodes.end() ? *found : nullptr;
    };
    const Node* writer = first_of(builder.uses().writers(cache));
    const Node* reader = first_of(builder.uses().readers(cache));
    const bool stores = writer != nullptr && writer->op.name == "CPY" &&
                        graph[writer->sources[0]].root == node.result &&
                        (reader == nullptr || reader >= writer);
    return stores ? writer : nullptr;
}

/// Whether a guard may be assumed of each view of the tensor's memory that a node reads, but for one source.
template <typename MakeGuard>
bool assume_of_other_reads(const CpuBuilder& builder, lower::Lowering& l, const TensorId& source,
                           const MakeGuard& guard) {
    const auto holds = [&](const TensorId& other) {
        return &other == &source || other == graph::absent ||
               l.graph()[other].root != l.graph()[source].root || l.assumptions().assume(guard(other));
    };
    return std::ranges::all_of(builder.uses().readers(source), [&](const Node* reader) {
        return std::ranges::all_of(reader->sources, holds);
    });
}

std::optional<StateUpdate> match_state_update(CpuBuilder& builder, lower::Lowering& l, const Node& scan) {
    const graph::Graph& graph = l.graph();
    if (scan.op.name != "GATED_DELTA_NET" || std::abs(scan.op.params[0]) != 1 ||
        sole_writer(builder, graph, scan.result) == nullptr) {
        return std::nullopt;
    }
    const TensorId values = scan.sources[2];
    const TensorId& start = scan.sources[5];
    const Node* gather = sole_writer(builder, graph, start);
    if (gather == nullptr || gather->op.name != "GET_ROWS" || graph[gather->sources[1]].role != Role::input) {
        return std::nullopt;
    }
    const TensorId cache = gather->sources[0];
    const Node* store = store_after(builder, graph, scan, cache);
    if (store == nullptr || graph[cache].role != Role::state || graph[cache].type.name != "f32") {
        return std::nullopt;
    }
    const auto assume = [&](const Guard& guard) { return l.assumptions().assume(guard); };
    const auto spares_the_rows = [&](const Node* writer) {
        return writer < gather || writer > &scan || assume(Guard::apart(writer->result, store->result));
    };
    // Nothing else may read what is left ungathered, or the state that the scan's result no longer gets.
    const bool matches =
        assume(Guard::leads(start, store->result)) && assume(Guard::trails(store->sources[0], values)) &&
        std::ranges::all_of(builder.uses().writers(cache), spares_the_rows) &&
        assume_of_other_reads(builder, l, start, [&](TensorId view) { return Guard::apart(view, start); }) &&
        assume_of_other_reads(builder, l, store->sources[0],
                              [&](TensorId view) { return Guard::leads(view, values); });
    return matches ? std::optional(StateUpdate{gather, store}) : std::nullopt;
}

}  // namespace

void joined_matmuls(CpuBuilder& builder, lower::Lowering& l, const Node& node) {
    const TensorId x = node.sources[1];
    const TensorId ids = node.sources[2];
    const auto is_sibling = [&](const Node& later) {
        const auto changes = [&](TensorId input) {
            return input != graph::absent && builder.uses().is_written_between(input, node, later);
        };
        return &later > &node && later.op.name == node.op.name && later.sources[1] == x &&
               later.sources[2] == ids && l.graph()[later.sources[0]].role == graph::Role::weight &&
               !l.is_claimed(later) && !changes(x) && !changes(ids);
    };
    std::vector<KernelSource> sources{builder.as_f32(x)};
    if (ids != graph::absent) {
        sources.emplace_back(ids);
    }
    std::vector<TensorId> results;
    for (const Node* reader : builder.uses().readers(x)) {
        if (reader == &node || is_sibling(*reader)) {
            sources.emplace_back(reader->sources[0]);
            results.push_back(reader->result);
            l.claim(*reader);
        }
    }
    builder.emit(node.op, sources, results);
}

void rope_from_table(CpuBuilder& builder, lower::Lowering& l, const Node& node) {
    builder.emit(node.op, {node.sources[0], {graph::absent, lower::cos_sin_table(l, node)}}, {node.result});
}

void gather_unless_in_place(CpuBuilder& builder, lower::Lowering& l, const Node& node) {
    std::vector<KernelSource> sources{node.sources[0], node.sources[1]};
    const graph::UseLists::Nodes readers = builder.uses().readers(node.result);
    const auto update = readers.empty() ? std::nullopt : match_state_update(builder, l, *readers.back());
    if (update && update->gather == &node) {
        sources.emplace_back(update->store->result);
    }
    builder.emit(node.op, sources, {node.result});
}

void delta_net_in_place(CpuBuilder& builder, lower::Lowering& l, const Node& node) {
    std::vector<KernelSource> sources(node.sources.begin(), node.sources.begin() + 6);
    std::vector results{node.result};
    if (const std::optional<StateUpdate> update = match_state_update(builder, l, node)) {
        sources.insert(sources.end(), {update->gather->sources[0], update->gather->sources[1]});
        results.push_back(update->store->result);
        l.claim(*update->store);
    }
    builder.emit(node.op, sources, results);
}

void with_runtime_scalars(CpuBuilder& builder, lower::Lowering& /*l*/, const Node& node) {
    builder.emit(node.op, {node.sources[0], {graph::absent, builder.runtime_scalars()}}, {node.result});
}

}  // namespace ggml_openvino::cpu
