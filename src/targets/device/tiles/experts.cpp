// An expert's tile has MUL_MAT for MUL_MAT_ID and ADD for ADD_ID, on that expert's part of the weights. So
// one program serves all experts, and no other's weights are read.

#include "targets/device/tiles/experts.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "kernels/rows/ids.h"
#include "runtime/views.h"
#include "targets/device/staging.h"
#include "targets/device/tiles/row_axes.h"
#include "targets/device/tiles/tile.h"
#include "targets/device/tiles/tiles.h"

namespace ggml_openvino::device {
namespace {

using graph::absent;
using graph::Capture;
using graph::Layout;
using graph::Node;
using graph::Role;
using graph::TensorId;
using kernels::View;

/// The operand that has a part for each expert, if the op has one.
std::optional<std::size_t> expert_operand(const Node& node) {
    return node.op.name == "MUL_MAT_ID" ? std::optional<std::size_t>(0)
           : node.op.name == "ADD_ID"   ? std::optional<std::size_t>(1)
                                        : std::nullopt;
}

/// A token, and which of its choices.
struct Choice {
    std::int64_t slot;
    std::int64_t token;
};

View row_for(const View& view, Choice choice) {
    return slice_of(slice_of(view, 1, choice.slot % view.ne[1]), 2, choice.token);
}

class ExpertTile {
public:
    ExpertTile(const Capture& piece, std::int64_t rows) : piece_(piece), tile_(piece), rows_(rows) {
        for (Node node : piece.graph.nodes) {
            const std::optional<std::size_t> weights = expert_operand(node);
            if (weights) {
                node.op.name = graph::Name(weights == 0 ? "MUL_MAT" : "ADD");
                node.sources[2] = absent;
            }
            for (std::size_t i = 0; i < node.sources.size(); ++i) {
                TensorId& source = node.sources[i];
                source = source == absent ? absent
                         : i == weights   ? part_of(source, i == 0 ? 2 : 1)
                                          : rows_of(source);
            }
            node.result = rows_of(node.result);
            tile_.add(node);
        }
    }

    /// `inputs` has the piece's given activations, by tensor.
    void run(std::int64_t expert, std::span<const Choice> pairs, const std::map<TensorId, View>& inputs,
             const RunTile& run) {
        for (const auto& [root, all, axis] : weights_) {
            tile_.place(root, slice_of(all, axis, expert).data);
        }
        for (const auto& [tensor, from] : inputs) {
            const View to = tile_.view(ids_.at(tensor));
            for (std::int64_t row = 0; row < std::ssize(pairs); ++row) {
                copy(row_for(from, pairs[static_cast<std::size_t>(row)]), slice_of(to, 1, row));
            }
            repeat_last(to, 1, std::ssize(pairs));
        }
        run(tile_.capture());
        for (const TensorId root : piece_.graph.returned()) {
            const View from = tile_.view(ids_.at(root));
            const View to = runtime::view_of(root, piece_);
            for (std::int64_t row = 0; row < std::ssize(pairs); ++row) {
                copy(slice_of(from, 1, row), row_for(to, pairs[static_cast<std::size_t>(row)]));
            }
        }
    }

private:
    struct Weights {
        TensorId root;
        View all;
        int axis;  ///< Of the experts.
    };

    TensorId part_of(TensorId tensor, int axis) {
        Layout layout = piece_.geometry[tensor];
        layout.ne[static_cast<std::size_t>(axis)] = 1;
        layout.offset = 0;
        for (auto outer = static_cast<std::size_t>(axis) + 1; outer < 4; ++outer) {
            layout.nb[outer] = layout.nb[outer - 1];
        }
        return weights_.emplace_back(tile_.add(tensor, layout), runtime::view_of(tensor, piece_), axis).root;
    }

    TensorId rows_of(TensorId tensor) {
        if (!ids_.contains(tensor)) {
            const auto& [type, root, role] = piece_.graph[tensor];
            const Layout& layout = piece_.geometry[tensor];
            if (root == tensor || role == Role::input || role == Role::state) {
                ids_[tensor] = tile_.add_scratch(tensor, {layout.ne[0], rows_, 1, 1});
            } else {
                const TensorId owner = rows_of(root);
                Layout part = tile_.capture().geometry[owner];
                part.ne[0] = layout.ne[0];
                part.offset = layout.offset;
                ids_[tensor] = tile_.add(tensor, part, owner);
            }
        }
        return ids_.at(tensor);
    }

    const Capture& piece_;
    TileCapture tile_;
    std::int64_t rows_;
    std::map<TensorId, TensorId> ids_;  ///< The tile's, by the piece's.
    std::vector<Weights> weights_;
};

/// ggml lets an output overlap an input, so all inputs are copied into `scratch` first.
std::map<TensorId, View> copy_inputs(const Capture& piece, TileCapture& scratch) {
    std::map<TensorId, View> inputs;
    for (const Node& node : piece.graph.nodes) {
        for (const TensorId source : std::span(node.sources).first(2)) {
            const Role role = source != absent ? piece.graph[source].role : Role::weight;
            if ((role == Role::input || role == Role::state) && !inputs.contains(source)) {
                inputs[source] = scratch.view(scratch.add_scratch(source, piece.geometry[source].ne));
                copy(runtime::view_of(source, piece), inputs[source]);
            }
        }
    }
    return inputs;
}

}  // namespace

std::size_t count_expert_nodes(const Capture& capture, std::span<const Node> nodes) {
    const graph::Graph& graph = capture.graph;
    if (nodes.front().op.name != "MUL_MAT_ID") {
        return 0;
    }
    const TensorId ids = nodes.front().sources[2];
    const std::int64_t slots = capture.geometry[ids].ne[0];
    const std::int64_t tokens = capture.geometry[ids].ne[1];
    std::set<TensorId> made;
    // A row for each pair or, if it comes from outside, for each token.
    const auto has_pairs = [&](TensorId tensor) {
        const Layout& layout = capture.geometry[tensor];
        const Layout& root = capture.geometry[graph[tensor].root];
        const auto lies_as_root = [&](std::size_t axis) {
            return layout.ne[axis] == root.ne[axis] &&
                   (layout.ne[axis] == 1 || layout.nb[axis] == root.nb[axis]);
        };
        if (graph[tensor].role == Role::weight || graph[tensor].type.name != "f32" ||
            layout.ne[2] != tokens || layout.ne[3] != 1) {
            return false;
        }
        return !made.contains(graph[tensor].root) ||
               (layout.ne[1] == slots && lies_as_root(1) && lies_as_root(2) && layout.nb[0] == root.nb[0] &&
                layout.offset + layout.ne[0] * layout.nb[0] <= root.ne[0] * root.nb[0]);
    };
    std::size_t count = 0;
    for (const Node& node : nodes) {
        const std::optional<std::size_t> weights = expert_operand(node);
        const auto fits = [&](std::size_t operand) {
            const TensorId source = node.sources[operand];
            return source == absent ||
                   (operand == weights ? graph[source].role == Role::weight : has_pairs(source));
        };
        const bool is_known = weights ? node.sources[2] == ids : works_along_rows(node);
        if (!is_known || !fits(0) || !fits(1) || graph[node.result].root != node.result ||
            !made.insert(node.result).second || !has_pairs(node.result)) {
            break;
        }
        count = weights ? static_cast<std::size_t>(&node - nodes.data()) + 1 : count;
    }
    return count;
}

runtime::Tiling run_experts(const Capture& piece, const RunTile& run) {
    const std::vector<Node>& nodes = piece.graph.nodes;
    if (count_expert_nodes(piece, nodes) < nodes.size() ||
        piece.geometry[nodes.front().result].elements() == 0) {
        return runtime::Tiling::none;
    }
    const View ids = runtime::view_of(nodes.front().sources[2], piece);
    for (const Node& node : nodes) {
        if (const std::optional<std::size_t> operand = expert_operand(node)) {
            kernels::check_ids(ids, piece.geometry[node.sources[*operand]].ne[2 - *operand],
                               formats::IdKind::expert);
        }
    }
    std::map<std::int64_t, std::vector<Choice>> chosen;
    for (std::int64_t token = 0; token < ids.ne[1]; ++token) {
        for (std::int64_t slot = 0; slot < ids.ne[0]; ++slot) {
            chosen[kernels::id_at(ids, slot, token)].push_back({slot, token});
        }
    }
    const auto skipped = chosen.extract(formats::skipped_expert);
    if (skipped && nodes.size() > 1) {
        return runtime::Tiling::given_up;
    }
    TileCapture scratch(piece);
    const std::map<TensorId, View> inputs = copy_inputs(piece, scratch);
    if (skipped) {
        std::ranges::fill(runtime::memory_of(nodes.front().result, piece), std::byte{});
    }
    std::map<std::int64_t, ExpertTile> tiles;
    for (const auto& [expert, pairs] : chosen) {
        for (std::span<const Choice> rest = pairs; !rest.empty();) {
            const std::int64_t rows = rest.size() == 1 ? 1 : chunk_rows;
            const std::size_t taken = std::min(rest.size(), static_cast<std::size_t>(rows));
            tiles.try_emplace(rows, piece, rows).first->second.run(expert, rest.first(taken), inputs, run);
            rest = rest.subspan(taken);
        }
    }
    return runtime::Tiling::done;
}

}  // namespace ggml_openvino::device
