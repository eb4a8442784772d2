// One walk over the nodes takes, at each place, the longest segment of the kind that starts there.

#include "targets/device/tiles/division.h"

#include <algorithm>
#include <functional>
#include <span>

#include "graph/use_lists.h"
#include "targets/device/tiles/experts.h"
#include "targets/device/tiles/row_axes.h"

namespace ggml_openvino::device {
namespace {

using graph::absent;
using graph::Node;
using graph::Role;
using graph::TensorId;
using runtime::Segment;
using Nodes = std::span<const Node>;

bool is_matmul(const Node& node) {
    return node.op.name.text().starts_with("MUL_MAT");
}

class Segmenter {
public:
    explicit Segmenter(const graph::Capture& capture)
        : capture_(capture), graph_(capture.graph), uses_(graph_) {}

    [[nodiscard]] Segment first_of(Nodes nodes) const {
        const Node& first = nodes.front();
        if (capture_.geometry[first.result].elements() == 0) {
            return {1, /*on_host=*/true};
        }
        if (first.op.name == "FLASH_ATTN_EXT") {
            return {1};
        }
        if (const std::size_t experts = count_expert_nodes(capture_, nodes); experts > 0) {
            return {experts};
        }
        if (const Nodes rows = nodes.first(count_row_nodes(nodes)); !rows.empty()) {
            // With no matmul, they are not worth the way to the device.
            return {rows.size(), /*on_host=*/std::ranges::none_of(
                        rows, [&](const Node& node) { return is_projection(capture_, node); })};
        }
        return is_matmul(first) ? Segment{count_padded_nodes(nodes)} : Segment{1, /*on_host=*/true};
    }

private:
    /// State that the graph never writes, such as a control vector, does not count.
    [[nodiscard]] bool touches_state(const Node& node) const {
        const auto is_written_state = [&](TensorId tensor) {
            return tensor != absent && graph_[tensor].role == Role::state && !uses_.writers(tensor).empty();
        };
        return is_written_state(node.result) ||
               (!is_projection(capture_, node) && std::ranges::any_of(node.sources, is_written_state));
    }

    /// A mask has a row for each token too, but one whose length changes.
    [[nodiscard]] bool makes_mask(const Node& node) const {
        return std::ranges::any_of(uses_.readers(node.result), [&](const Node* reader) {
            const TensorId mask = reader->op.name == "FLASH_ATTN_EXT" ? reader->sources[3]
                                  : reader->op.name == "SOFT_MAX"     ? reader->sources[1]
                                                                      : absent;
            return mask != absent && graph_[mask].root == graph_[node.result].root;
        });
    }

    /// Those that treat the rows of the next matmul on weights each by itself.
    [[nodiscard]] std::size_t count_row_nodes(Nodes nodes) const {
        const auto next = std::ranges::find_if(nodes, std::bind_front(is_projection, std::cref(capture_)));
        if (next == nodes.end() || rows_of(capture_, *next) == 0) {
            return 0;
        }
        RowAxes axes(capture_, rows_of(capture_, *next), /*lowered=*/false);
        const auto end = std::ranges::find_if(nodes, [&](const Node& node) {
            return touches_state(node) || makes_mask(node) || !axes.add(node);
        });
        return static_cast<std::size_t>(end - nodes.begin());
    }

    /// Matmuls that have no tiles, with what lies between them. That is attention, if flash attention is off.
    [[nodiscard]] std::size_t count_padded_nodes(Nodes nodes) const {
        std::size_t count = 1;
        for (std::size_t i = 1; i < nodes.size(); ++i) {
            const Node& node = nodes[i];
            const bool is_between = works_along_rows(node) || node.op.name == "SOFT_MAX";
            if (node.op.name == "MUL_MAT" && graph_[node.sources[0]].role != Role::weight) {
                count = i + 1;
            } else if (!is_between || touches_state(node)) {
                break;
            }
        }
        return count;
    }

    const graph::Capture& capture_;
    const graph::Graph& graph_;
    graph::UseLists uses_;
};

}  // namespace

std::vector<Segment> divide(const graph::Capture& capture) {
    Nodes rest = capture.graph.nodes;
    const auto is_on_weights = [&](const Node& node) {
        return is_matmul(node) && capture.graph[node.sources[0]].role == Role::weight;
    };
    if (rest.size() <= 1) {
        return {};
    }
    if (std::ranges::none_of(rest, is_on_weights)) {
        // A context shift would take the whole cache to the device and back, to turn it a little. But ggml's
        // CPU backend aborts on one in bf16.
        const auto turns_on_host = [&](const Node& node) {
            return node.op.name == "ROPE" && capture.graph[node.result].type.name != "bf16";
        };
        const bool is_shift = capture.graph.returned().empty() && std::ranges::any_of(rest, turns_on_host);
        return is_shift ? std::vector{Segment{rest.size(), /*on_host=*/true}} : std::vector<Segment>();
    }
    const Segmenter segmenter(capture);
    std::vector<Segment> segments;
    while (!rest.empty()) {
        rest = rest.subspan(segments.emplace_back(segmenter.first_of(rest)).nodes);
    }
    return segments;
}

}  // namespace ggml_openvino::device
