// The patterns match on structure. Their few guards hold for any batch, so that one program still serves all.

#include "targets/cpu/state_patterns.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <vector>

#include "lower/lowering.h"
#include "targets/cpu/builder.h"

namespace ggml_openvino::cpu {
namespace {

using graph::Guard;
using graph::Node;
using graph::Role;
using graph::TensorId;

/// Which sources of a scan are as large as its outputs, and hold the gathered state.
struct Scan {
    std::string_view op;
    std::size_t values;
    std::size_t state;
};

constexpr std::array scans{Scan{"GATED_DELTA_NET", 2, 5}, Scan{"RWKV_WKV6", 1, 5}, Scan{"RWKV_WKV7", 3, 6},
                           Scan{"GATED_LINEAR_ATTN", 1, 4}};

/// The nodes that take state from the cache, and put a scan's new state there.
struct StateUpdate {
    const Node* gather;
    const Node* store;
};

/// The node that makes a temporary, if no other writes to it.
const Node* sole_writer(const CpuBuilder& builder, const graph::Graph& graph, TensorId tensor) {
    const graph::UseLists::Nodes writers = builder.uses().writers(tensor);
    return graph[tensor].role == Role::temporary && writers.size() == 1 ? writers.front() : nullptr;
}

/// The next node that reads or writes the cache, if there is one.
const Node* next_use(const CpuBuilder& builder, TensorId cache, const Node* after) {
    const Node* next = nullptr;
    for (const graph::UseLists::Nodes nodes :
         {builder.uses().readers(cache), builder.uses().writers(cache)}) {
        if (const auto found = std::ranges::upper_bound(nodes, after);
            after != nullptr && found != nodes.end()) {
            next = next != nullptr ? std::min(next, *found) : *found;
        }
    }
    return next;
}

bool is_gather(const graph::Graph& graph, const Node* node) {
    return node != nullptr && node->op.name == "GET_ROWS" && graph[node->sources[1]].role == Role::input &&
           graph[node->sources[0]].role == Role::state && graph[node->sources[0]].type.name == "f32";
}

bool copies_result(const graph::Graph& graph, const Node* copy, const Node& node) {
    return copy != nullptr && copy->op.name == "CPY" && graph[copy->sources[0]].root == node.result;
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

/// Whether the store takes all that follows the scan's outputs, and nothing else reads any of that.
bool stores_new_state(const CpuBuilder& builder, lower::Lowering& l, const Node* store, const Node& scan,
                      TensorId values) {
    const graph::Graph& graph = l.graph();
    if (!copies_result(graph, store, scan) || sole_writer(builder, graph, scan.result) == nullptr) {
        return false;
    }
    // Another operand in the cache would change under the scan.
    const auto is_cached = [&](TensorId source) {
        return source != graph::absent && graph[source].root == graph[store->result].root;
    };
    return std::none_of(scan.sources.begin() + (scan.op.name == "SSM_SCAN" ? 1 : 0), scan.sources.end(),
                        is_cached) &&
           l.assumptions().assume(Guard::trails(store->sources[0], values)) &&
           assume_of_other_reads(builder, l, store->sources[0],
                                 [&](TensorId view) { return Guard::leads(view, values); });
}

std::optional<StateUpdate> match_state_update(CpuBuilder& builder, lower::Lowering& l, const Node& scan) {
    const auto* kind = std::ranges::find(scans, scan.op.name.text(), &Scan::op);
    if (kind == scans.end() || (scan.op.name == "GATED_DELTA_NET" && std::abs(scan.op.params[0]) != 1)) {
        return std::nullopt;
    }
    const TensorId& start = scan.sources[kind->state];
    const Node* gather = sole_writer(builder, l.graph(), start);
    if (!is_gather(l.graph(), gather)) {
        return std::nullopt;
    }
    const TensorId cache = gather->sources[0];
    const Node* store = next_use(builder, cache, &scan);
    const auto assume = [&](const Guard& guard) { return l.assumptions().assume(guard); };
    const auto spares_the_rows = [&](const Node* writer) {
        return writer < gather || writer > &scan || assume(Guard::apart(writer->result, store->result));
    };
    // Nothing else may read what is left ungathered.
    const bool matches =
        stores_new_state(builder, l, store, scan, scan.sources[kind->values]) &&
        assume(Guard::leads(start, store->result)) &&
        std::ranges::all_of(builder.uses().writers(cache), spares_the_rows) &&
        assume_of_other_reads(builder, l, start, [&](TensorId view) { return Guard::apart(view, start); });
    return matches ? std::optional(StateUpdate{gather, store}) : std::nullopt;
}

/// The gather is that of the idle states.
std::optional<StateUpdate> match_selective_update(CpuBuilder& builder, lower::Lowering& l, const Node& scan) {
    const graph::Graph& graph = l.graph();
    if (scan.op.name != "SSM_SCAN" || graph[scan.sources[6]].role != Role::input) {
        return std::nullopt;
    }
    const Node* gather = next_use(builder, scan.sources[0], &scan);
    const Node* move = next_use(builder, scan.sources[0], gather);
    const Node* store = next_use(builder, scan.sources[0], move);
    const bool matches = is_gather(graph, gather) && copies_result(graph, move, *gather) &&
                         stores_new_state(builder, l, store, scan, scan.sources[1]);
    return matches ? std::optional(StateUpdate{gather, store}) : std::nullopt;
}

std::vector<KernelSource> own_sources(const Node& scan) {
    return {scan.sources.begin(), scan.sources.begin() + scan_sources};
}

}  // namespace

void gather_unless_in_place(CpuBuilder& builder, lower::Lowering& l, const Node& node) {
    std::vector<KernelSource> sources{node.sources[0], node.sources[1]};
    const graph::UseLists::Nodes readers = builder.uses().readers(node.result);
    const auto update = readers.empty() ? std::nullopt : match_state_update(builder, l, *readers.back());
    if (update && update->gather == &node) {
        sources.emplace_back(update->store->result);
    }
    builder.emit(node.op, sources, {node.result});
}

void scan_in_place(CpuBuilder& builder, lower::Lowering& l, const Node& node) {
    std::vector<KernelSource> sources = own_sources(node);
    std::vector results{node.result};
    if (const std::optional<StateUpdate> update = match_state_update(builder, l, node)) {
        sources.insert(sources.end(), {update->gather->sources[0], update->gather->sources[1]});
        results.push_back(update->store->result);
        l.claim(*update->store);
    }
    builder.emit(node.op, sources, results);
}

void selective_scan_in_place(CpuBuilder& builder, lower::Lowering& l, const Node& node) {
    std::vector<KernelSource> sources = own_sources(node);
    std::vector results{node.result};
    if (const std::optional<StateUpdate> update = match_selective_update(builder, l, node)) {
        sources.emplace_back(update->gather->sources[1]);
        results.push_back(update->store->result);
    }
    builder.emit(node.op, sources, results);
}

void store_unless_in_place(CpuBuilder& builder, lower::Lowering& l, const Node& node) {
    std::vector<KernelSource> sources{node.sources[0]};
    const Node* scan = sole_writer(builder, l.graph(), node.sources[0]);
    const auto update = scan != nullptr ? match_selective_update(builder, l, *scan) : std::nullopt;
    if (update && update->store == &node) {
        sources.insert(sources.end(), {scan->sources[0], scan->sources[6], update->gather->sources[1]});
    }
    builder.emit(node.op, sources, {node.result});
}

}  // namespace ggml_openvino::cpu
