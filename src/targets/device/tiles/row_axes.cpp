// An axis is found from a tensor's strides alone, and each op then says whether the axes of its operands
// agree.

#include "targets/device/tiles/row_axes.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "lower/rule.h"

namespace ggml_openvino::device {
namespace {

using graph::absent;
using graph::Layout;
using graph::Node;
using graph::Role;
using graph::TensorId;

bool is_one_matrix(const Layout& layout) {
    return layout.ne[2] == 1 && layout.ne[3] == 1;
}

bool is_copy(const Node& node) {
    return node.op.name == "CONT" || node.op.name == "DUP" ||
           (node.op.name == "CPY" && node.sources[1] == absent);
}

}  // namespace

bool is_projection(const graph::Capture& capture, const Node& node) {
    return node.op.name == "MUL_MAT" && capture.graph[node.sources[0]].role == Role::weight &&
           is_one_matrix(capture.geometry[node.sources[0]]);
}

std::int64_t rows_of(const graph::Capture& capture, const Node& projection) {
    const graph::Index& sizes = capture.geometry[projection.result].ne;
    return sizes[1] * sizes[2] * sizes[3];
}

bool works_along_rows(const Node& node) {
    constexpr auto ops = std::to_array<std::string_view>(
        {"ABS",       "ADD",         "ARGSORT",      "CEIL",       "CLAMP",      "COS",         "CUMSUM",
         "DIV",       "ELU",         "EXP",          "EXPM1",      "FILL",       "FLOOR",       "GEGLU",
         "GEGLU_ERF", "GEGLU_QUICK", "GELU",         "GELU_ERF",   "GELU_QUICK", "HARDSIGMOID", "HARDSWISH",
         "L2_NORM",   "LEAKY_RELU",  "LOG",          "MEAN",       "MUL",        "NEG",         "NORM",
         "REGLU",     "RELU",        "RMS_NORM",     "ROUND",      "SCALE",      "SGN",         "SIGMOID",
         "SILU",      "SIN",         "SOFTPLUS",     "SQR",        "SQRT",       "STEP",        "SUB",
         "SUM_ROWS",  "SWIGLU",      "SWIGLU_CLAMP", "SWIGLU_OAI", "TANH",       "TOP_K",       "TRUNC",
         "XIELU"});
    return std::ranges::count(ops, node.op.name.text()) > 0 ||
           (node.op.name == "SOFT_MAX" && node.sources[1] == absent && node.sources[2] == absent);
}

bool RowAxes::is_of_a_known_kind(const Node& node) const {
    const graph::Graph& graph = capture_.graph;
    const auto [first, second] = lower::unpack<2>(node.sources);
    if (node.op.name == "MUL_MAT") {
        // A square input is a rotation, as before a quantized cache.
        const Layout& matrix = capture_.geometry[first];
        return is_projection(capture_, node) ? rows_of(capture_, node) == rows_
                                             : graph[first].role == Role::input && is_one_matrix(matrix) &&
                                                   matrix.ne[0] == matrix.ne[1];
    }
    if (node.op.name == "GET_ROWS") {
        // A router's, as opposed to one that picks tokens.
        return made_.contains(graph[second].root) && graph[first].role != Role::weight;
    }
    return works_along_rows(node) || is_copy(node) || node.op.name == "ROPE" || node.op.name == "REPEAT" ||
           node.op.name == "CONCAT";
}

std::optional<RowAxis> RowAxes::find(TensorId tensor, bool lowered) const {
    const graph::Tensor& described = capture_.graph[tensor];
    const graph::Type& stored = capture_.graph[described.root].type;
    const Layout& root = capture_.geometry[described.root];
    const Layout& layout = capture_.geometry[tensor];
    const std::int64_t bytes = root.elements() * stored.block_bytes;
    if (described.role == Role::weight || described.type.block_elements != 1 || stored.block_elements != 1 ||
        bytes == 0 || bytes != root.extent(1, stored.block_bytes) || bytes % rows_ != 0) {
        return std::nullopt;
    }
    const std::int64_t row = bytes / rows_;
    std::size_t axis = 0;
    std::int64_t inner = layout.offset + described.type.block_bytes;
    for (; axis < 4 && (layout.ne[axis] == 1 || layout.ne[axis] * layout.nb[axis] <= row); ++axis) {
        inner += (layout.ne[axis] - 1) * layout.nb[axis];
    }
    if (axis == 4 || row % layout.nb[axis] != 0 || inner > layout.nb[axis]) {
        return std::nullopt;
    }
    const std::int64_t step = layout.nb[axis];
    std::int64_t covered = step;
    for (std::size_t outer = axis; outer < 4; covered *= layout.ne[outer++]) {
        if (layout.ne[outer] > 1 && layout.nb[outer] != covered) {
            return std::nullopt;
        }
    }
    while (lowered && step == row && axis > 1 && layout.ne[axis - 1] == 1) {
        --axis;
    }
    return covered == bytes ? std::optional(RowAxis{static_cast<int>(axis), row / step, step}) : std::nullopt;
}

bool RowAxes::use_rows(TensorId tensor) {
    const TensorId root = capture_.graph[tensor].root;
    const std::optional<RowAxis> own = find(tensor, lowered_);
    const std::optional<RowAxis> roots = find(root, /*lowered=*/true);
    if (!own || !roots || whole_.contains(root) || axes_.try_emplace(root, *roots).first->second.planes > 1) {
        return false;
    }
    axes_[tensor] = *own;
    return true;
}

bool RowAxes::use_whole(TensorId tensor) {
    return !axes_.contains(*whole_.insert(capture_.graph[tensor].root).first);
}

bool RowAxes::use_positions(TensorId tensor) {
    const std::int64_t planes = capture_.geometry[tensor].ne[0] / rows_;
    if (planes == 1) {
        return use_rows(tensor);
    }
    const std::optional<RowAxis> flat = find(tensor, /*lowered=*/false);
    if (!flat || capture_.graph[tensor].root != tensor || whole_.contains(tensor)) {
        return false;
    }
    const RowAxis planar{0, planes, flat->step, planes};
    return axes_.try_emplace(tensor, planar).first->second == planar;
}

bool RowAxes::follows(TensorId tensor, TensorId result, int shift) {
    if (!use_rows(tensor)) {
        return false;
    }
    const RowAxis own = axes_.at(tensor);
    const RowAxis wanted = axes_.at(result);
    const graph::Index& sizes = capture_.geometry[result].ne;
    return own.axis + shift == wanted.axis && own.axis >= 1 && own.per_row == wanted.per_row &&
           std::equal(sizes.begin() + wanted.axis, sizes.end(),
                      capture_.geometry[tensor].ne.begin() + own.axis);
}

bool RowAxes::operands_fit(const Node& node) {
    const auto [first, second, third] = lower::unpack<3>(node.sources);
    if (!use_rows(node.result)) {
        return false;
    }
    const RowAxis rows = axes_.at(node.result);
    if (is_copy(node)) {
        return use_rows(first);
    }
    if (node.op.name == "MUL_MAT") {
        return use_whole(first) && follows(second, node.result);
    }
    if (node.op.name == "GET_ROWS") {
        return follows(first, node.result) && follows(second, node.result, /*shift=*/1);
    }
    if (node.op.name == "ROPE") {
        return rows.axis == 2 && rows.per_row == 1 && capture_.geometry[node.result].ne[2] == rows_ &&
               follows(first, node.result) && use_positions(second) && (third == absent || use_whole(third));
    }
    if (rows.axis == 0 || (node.op.name == "CONCAT" && node.op.params[0] >= rows.axis)) {
        return false;
    }
    return std::ranges::all_of(node.sources, [&](TensorId source) {
        if (source == absent) {
            return true;
        }
        const graph::Index& sizes = capture_.geometry[source].ne;
        const bool is_broadcast =
            std::all_of(sizes.begin() + rows.axis, sizes.end(), [](std::int64_t size) { return size == 1; });
        return is_broadcast ? use_whole(source) : follows(source, node.result);
    });
}

bool RowAxes::add(const Node& node) {
    const TensorId root = capture_.graph[node.result].root;
    // What a piece is given may share its memory with what it returns, so it must not be written.
    const bool writes_own_memory = root == node.result || made_.contains(root);
    if (!writes_own_memory || capture_.geometry[node.result].elements() == 0 || !is_of_a_known_kind(node)) {
        return false;
    }
    made_.insert(root);
    return rows_ == 1 || operands_fit(node);
}

std::optional<RowAxis> RowAxes::of(TensorId tensor) const {
    const auto found = axes_.find(tensor);
    return found != axes_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace ggml_openvino::device
