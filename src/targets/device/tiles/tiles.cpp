// A piece's first node tells its kind.

#include "targets/device/tiles/tiles.h"

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/views.h"

namespace ggml_openvino::device {
namespace {

/// A root that only a branch not taken would read counts as an output, and yet ggml reuses its memory. Tiles
/// write all outputs in turns, so the dead one would spoil the other.
bool has_overlapping_outputs(const graph::Capture& piece) {
    using Bytes = std::span<std::byte>;
    std::vector<Bytes> outputs;
    for (const graph::TensorId root : piece.graph.returned()) {
        outputs.push_back(runtime::memory_of(root, piece));
    }
    std::ranges::sort(outputs, {}, &Bytes::data);
    const auto overlap = [](Bytes first, Bytes second) {
        return second.data() < first.data() + first.size();
    };
    return std::ranges::adjacent_find(outputs, overlap) != outputs.end();
}

}  // namespace

runtime::Tiling run_in_tiles(const graph::Capture& piece, const RunTile& run) {
    if (has_overlapping_outputs(piece)) {
        return runtime::Tiling::none;
    }
    const graph::Name& first = piece.graph.nodes.front().op.name;
    return first == "FLASH_ATTN_EXT" ? run_attention(piece, run)
           : first == "MUL_MAT_ID"   ? run_experts(piece, run)
                                     : run_rows(piece, run);
}

}  // namespace ggml_openvino::device
