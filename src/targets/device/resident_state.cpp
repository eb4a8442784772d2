// Each access is an input of its own over the same memory. OpenVINO cannot see that they overlap, so their
// order is kept by edges that carry nothing else.

#include "targets/device/resident_state.h"

#include <openvino/op/concat.hpp>
#include <openvino/op/loop.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/shape_of.hpp>

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "lower/axes.h"
#include "lower/lower.h"
#include "targets/device/rounding.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using namespace ov::op;
using formats::Format;
using graph::DenseView;
using graph::Guard;
using graph::size;
using graph::TensorId;
using Kind = ModelInput::Kind;

constexpr std::int64_t f16_bytes = 2;

/// llama.cpp attends to a multiple of so many cells. Rows of a transposed V that are no longer fit every
/// length.
constexpr std::int64_t cell_padding = 256;

DenseView whole(TensorId root) {
    return {.tensor = root, .placed_as = root};
}

/// How rows of a block format lie in memory.
struct BlockRows {
    BlockRows(const graph::Type& type, std::int64_t grain)
        : block_bytes(type.block_bytes),
          blocks(static_cast<std::int32_t>(grain / type.block_elements)),
          factors(factors_in_block(format_of({.type = type}))) {
        if (grain % type.block_elements != 0) {
            throw Error("a view of {} does not start and end at whole blocks", type.name.text());
        }
    }

    /// Where the factors of the rows' blocks are, counted in f16 numbers: [rows, blocks * factors].
    [[nodiscard]] Value factor_ids(const Value& rows) const {
        std::vector<std::int32_t> in_row(static_cast<std::size_t>(blocks) *
                                         static_cast<std::size_t>(factors));
        for (std::int32_t i = 0; i < blocks * factors; ++i) {
            in_row[static_cast<std::size_t>(i)] = i / factors * block_bytes / 2 + i % factors;
        }
        return reshape(rows, integers({-1, 1})) * integer(blocks * block_bytes / 2) + integers(in_row);
    }

    std::int32_t block_bytes;
    std::int32_t blocks;   ///< In a row.
    std::int32_t factors;  ///< In a block.
};

/// Whether the node starts only when the kernels before it have ended, since none can fuse with it.
bool waits_for_inputs(const ov::Node* node) {
    const std::string_view type = node->get_type_name();
    return ov::is_type<v0::Concat>(node) || ov::is_type<v0::MatMul>(node) || ov::is_type<v5::Loop>(node) ||
           type == "GatedDeltaNet" || type == "SelectiveSSM";
}

}  // namespace

ResidentState::ResidentState(const graph::Graph& graph, graph::Assumptions& assumptions,
                             const graph::UseLists& uses, const Capabilities& capabilities,
                             ModelInputs& inputs)
    : graph_(graph), assumptions_(assumptions), uses_(uses), inputs_(inputs) {
    for (const TensorId root : graph.given()) {
        // An empty root has the address of its neighbour.
        if (can_hold(root, capabilities) && !is_empty(root) && assumptions.assume(Guard::whole(root))) {
            roots_[root];
        }
    }
}

bool ResidentState::can_hold(TensorId root, const Capabilities& capabilities) const {
    if (!capabilities.resident_state || graph_[root].role != graph::Role::state) {
        return false;
    }
    const Format format = format_of(graph_[root]);
    const graph::UseLists::Nodes writers = uses_.writers(root);
    if (std::ranges::none_of(writers, [](const graph::Node* node) { return node->op.name == "SET_ROWS"; })) {
        return format == Format::f32 || format == Format::f16;
    }
    // The SET_ROWS itself counts as a reader, of its table.
    const graph::Node& update = *writers.front();
    return capabilities.fused_attention && (format == Format::f16 || has_plain_blocks(format)) &&
           writers.size() == 1 && uses_.readers(root).front() == &update &&
           graph_[update.sources[0]].root != root && uses_.writers(update.sources[1]).empty();
}

bool ResidentState::is_empty(TensorId tensor) {
    return std::ranges::any_of(graph::natural,
                               [&](int axis) { return assumptions_.is_zero(size(tensor, axis)); });
}

Value ResidentState::in_place(const Value& cache, const Value& ids, const Value& rows, const Value& length,
                              const DenseView& written) {
    const auto [updated, leading] = update_cache(cache, ids, rows, length);
    updates_.push_back({cache, updated, written});
    return leading;
}

void ResidentState::update(const DenseView& written, const Value& rows) {
    const TensorId root = graph_[written.placed_as].root;
    if (!is_empty(written.tensor)) {
        roots_.at(root).pending = {assumptions_.index_map(whole(root), written), rows};
    }
}

void ResidentState::scatter(TensorId root, const Value& ids, const Value& rows, const Value& count,
                            const DenseView& written) {
    std::optional<Value>& updated = roots_.at(root).updated;
    const Value cache = inputs_.resident(Kind::cells, root, rows.get_element_type(), 1, static_size(rows, 3));
    const Value leading = in_place(cache, updated ? ids + *updated : ids, rows, count, written);
    // No number is less than itself, not even NaN.
    const Value any = flat(gather(gather(leading, integer(0), 1), integer(0), 2));
    updated = converted(less(any, any), ov::element::i32);
}

void ResidentState::settle(TensorId root) {
    const std::optional<Update> update = std::exchange(roots_.at(root).pending, std::nullopt);
    if (!update) {
        return;
    }
    const auto& [index_map, rows] = *update;
    const auto as_rows = [](const Value& x, std::int64_t width) {
        return reshape(x, integers({1, -1, 1, static_cast<std::int32_t>(width)}));
    };
    const Value ids = inputs_.gather_indices(index_map, -1);
    if (graph_[root].type.block_elements == 1) {
        scatter(root, ids, converted(as_rows(rows, index_map.grain), ov::element::f16),
                inputs_.row_count(index_map), index_map.to);
        return;
    }
    const BlockRows layout(graph_[root].type, index_map.grain);
    const auto [bytes, factors] = encode_blocks(rows, format_of(graph_[root]));
    scatter(root, ids, as_rows(bytes, std::int64_t{layout.blocks} * layout.block_bytes),
            inputs_.row_count(index_map), index_map.to);
    scatter(
        root, flat(layout.factor_ids(ids)), as_rows(factors, 1),
        inputs_.row_count({index_map.from, index_map.to, graph_[root].type.block_elements / layout.factors}),
        {});
}

Value ResidentState::gather_rows(TensorId root, const Value& ids, const ov::element::Type& type,
                                 std::int64_t width) {
    const std::optional<Value>& updated = roots_.at(root).updated;
    return gather(inputs_.resident(Kind::rows, root, type, 1, width), updated ? ids + *updated : ids, 0);
}

Value ResidentState::gathered(const DenseView& view) {
    const TensorId root = graph_[view.placed_as].root;
    const Format format = format_of(graph_[root]);
    settle(root);
    const bool grows = roots_.at(root).updated && !assumptions_.steady(size(view.tensor, view.order[0]));
    const graph::IndexMap index_map = assumptions_.index_map(whole(root), view, grows ? cell_padding : 0);
    // With indices of rank 1, the plugin would read them back in each run, to see whether it can skip the
    // gather.
    const Value ids = unsqueeze(inputs_.gather_indices(index_map, -1), {0});
    if (!has_plain_blocks(format)) {
        const Value rows = gather_rows(root, ids, element_type(format), index_map.grain);
        roots_.at(root).reads.emplace_back(view.tensor, rows);
        return converted(rows, ov::element::f32);
    }
    const BlockRows layout(graph_[root].type, index_map.grain);
    const Value bytes =
        gather_rows(root, ids, ov::element::u8, std::int64_t{layout.blocks} * layout.block_bytes);
    const Value factors = gather_rows(root, layout.factor_ids(ids), ov::element::f16, 1);
    return decode_blocks({reshape(bytes, integers({-1, layout.block_bytes})),
                          reshape(factors, integers({-1, layout.factors}))},
                         format);
}

bool ResidentState::lies_as_keys(TensorId view, std::int64_t heads, std::int64_t width) {
    const TensorId root = graph_[view].root;
    const auto stride = [](TensorId tensor, int axis) { return graph::Number{tensor, 4 + axis}; };
    const auto holds = [&](const Guard& guard) { return assumptions_.assume(guard); };
    return graph_[root].type.name == "f16" && holds(Guard::equals(size(root, 0), heads * width)) &&
           holds(Guard::equals(stride(view, 0), f16_bytes)) &&
           holds(Guard::equals(stride(view, 1), heads * width * f16_bytes)) &&
           (heads == 1 || holds(Guard::equals(stride(view, 2), width * f16_bytes))) &&
           (holds(Guard::same(stride(view, 3), stride(root, 2))) || holds(Guard::equals(size(view, 3), 1))) &&
           holds(Guard::multiple({view, graph::Layout::offset_field}, stride(root, 2))) &&
           holds(Guard::within(size(view, 1), size(root, 1)));
}

std::optional<Value> ResidentState::attended(TensorId view, std::int64_t heads, std::int64_t width) {
    const TensorId root = graph_[view].root;
    const graph::UseLists::Nodes writers = uses_.writers(root);
    if (!holds(view) || (!writers.empty() && writers.front()->op.name != "SET_ROWS") ||
        !lies_as_keys(view, heads, width)) {
        return std::nullopt;
    }
    Root& state = roots_.at(root);
    const Value length = inputs_.length(size(view, 1));
    const auto is_one = [&](TensorId tensor, int axis) {
        return assumptions_.assume(Guard::equals(size(tensor, axis), 1));
    };
    if (state.pending && uses_.readers(root).size() == 2 && state.pending->index_map.grain == heads * width) {
        // In a unified cache with one reader, the update itself gives the attended cells.
        const Update update = *state.pending;
        const TensorId rows = update.index_map.to.tensor;
        if (is_one(root, 2) && is_one(root, 3) && is_one(rows, 2) && is_one(rows, 3) &&
            assumptions_.assume(Guard::equals(size(rows, 0), heads * width)) &&
            assumptions_.assume(Guard::within(size(rows, 1), size(view, 1)))) {
            state.pending.reset();
            const Value shape =
                integers({1, -1, static_cast<std::int32_t>(heads), static_cast<std::int32_t>(width)});
            return in_place(inputs_.resident(Kind::cells, root, ov::element::f16, heads, width),
                            inputs_.gather_indices(update.index_map, -1),
                            converted(reshape(update.rows, shape), ov::element::f16), length,
                            update.index_map.to);
        }
    }
    // Only an update can cut a cache short with no copy. So each stream's first cell is written with what it
    // holds.
    settle(root);
    const Value first = unsqueeze(state.updated.value_or(integers({0})), {0});
    const Value cells =
        gather(inputs_.resident(Kind::streams, view, ov::element::f16, heads, width), first, 1);
    return in_place(inputs_.resident(Kind::streams, view, ov::element::f16, heads, width), integers({0}),
                    squeeze(cells, {1}), length, {});
}

std::vector<TensorId> ResidentState::unfinished_reads(TensorId root, const Value& value) const {
    // A node is visited once on ways that have passed a wait, and once on ways that have not.
    std::set<std::pair<const ov::Node*, bool>> reached{{value.get_node(), false}};
    std::vector waiting(reached.begin(), reached.end());
    while (!waiting.empty()) {
        const auto [node, waited] = waiting.back();
        waiting.pop_back();
        for (const Value& input :
             ov::is_type<v3::ShapeOf>(node) ? ov::OutputVector() : node->input_values()) {
            if (const auto [entry, is_new] =
                    reached.emplace(input.get_node(), waited || waits_for_inputs(node));
                is_new) {
                waiting.push_back(*entry);
            }
        }
    }
    std::vector<TensorId> unfinished;
    for (const auto& [tensor, read] : roots_.at(root).reads) {
        if (reached.contains({read.get_node(), false}) || !reached.contains({read.get_node(), true})) {
            unfinished.push_back(tensor);
        }
    }
    return unfinished;
}

std::vector<ResidentState::InPlace> ResidentState::finish() {
    for (const auto& [root, state] : roots_) {
        settle(root);
    }
    return updates_;
}

}  // namespace ggml_openvino::device
