// A tile attends to more cells than the batch does, with the others masked. Where those exist in the cache,
// it reads them where they lie, so that a token copies none.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "lower/rule.h"
#include "runtime/views.h"
#include "targets/device/staging.h"
#include "targets/device/tiles/tile.h"
#include "targets/device/tiles/tiles.h"

namespace ggml_openvino::device {
namespace {

using graph::absent;
using graph::Capture;
using graph::Layout;
using graph::TensorId;
using kernels::View;
using runtime::Tiling;

/// Lengths go up from these in steps of four times.
constexpr std::int64_t shortest_in_place = 1024;
constexpr std::int64_t shortest_copied = 64;

/// llama.cpp's caches are a multiple of this.
constexpr std::int64_t cache_step = 256;

/// A chunk costs an NPU about as much as ten tokens.
constexpr std::int64_t most_single_tokens = 8;

/// Minus infinity in f16.
constexpr std::uint16_t hidden = 0xFC00;

std::int64_t length_for(std::int64_t cells, std::int64_t shortest) {
    while (shortest < cells) {
        shortest *= 4;
    }
    return shortest;
}

/// How many cells each sequence has in a cache, or 0 if the view is not seen to be part of one.
std::int64_t room_of(TensorId view, const Capture& piece) {
    const auto& [type, root, role] = piece.graph[view];
    Layout whole = piece.geometry[view];
    const std::int64_t attended = whole.ne[1];
    if (role != graph::Role::state || whole.nb[1] <= 0 || whole.nb[2] > whole.nb[1]) {
        return 0;
    }
    whole.ne[1] = whole.nb[3] / whole.nb[1];
    const std::int64_t end = whole.offset + whole.extent(type.block_elements, type.block_bytes);
    const bool is_inside = end <= std::ssize(runtime::memory_of(root, piece));
    return is_inside && whole.ne[1] >= attended && whole.ne[1] % cache_step == 0 ? whole.ne[1] : 0;
}

std::span<std::uint16_t> halves(const View& view, std::int64_t token, std::int64_t head) {
    return {reinterpret_cast<std::uint16_t*>(view.row(token, head)), static_cast<std::size_t>(view.ne[0])};
}

class AttentionTile {
public:
    AttentionTile(const Capture& piece, std::int64_t queries, std::int64_t cells, bool in_place)
        : piece_(piece), node_(piece.graph.nodes.front()), own_(node_), tile_(piece), in_place_(in_place) {
        const auto resized = [&](TensorId tensor, std::int64_t rows) {
            const graph::Index& sizes = piece.geometry[tensor].ne;
            return graph::Index{sizes[0], rows, sizes[2], 1};
        };
        const auto cache = [&](TensorId tensor) {
            Layout layout{resized(tensor, cells), piece.geometry[tensor].nb};
            layout.nb[3] = cells * layout.nb[1];
            return in_place ? tile_.add(tensor, layout) : tile_.add_scratch(tensor, layout.ne);
        };
        const auto [q, k, v, mask, sinks] = lower::unpack<5>(node_.sources);
        own_.sources[0] = tile_.add_scratch(q, resized(q, queries));
        own_.sources[1] = cache(k);
        own_.sources[2] = cache(v);
        own_.sources[3] = tile_.add_scratch(mask, {cells, queries, piece.geometry[mask].ne[2], 1});
        if (sinks != absent) {
            own_.sources[4] = tile_.add(sinks, {piece.geometry[sinks].ne, piece.geometry[sinks].nb});
            tile_.place(own_.sources[4], runtime::view_of(sinks, piece).data);
        }
        const graph::Index& result = piece.geometry[node_.result].ne;
        own_.result = tile_.add_scratch(node_.result, {result[0], result[1], queries, 1});
        // These are only hints, and the second changes from batch to batch.
        own_.op.params[3] = own_.op.params[4] = 0;
        tile_.add(own_);
    }

    void choose_sequence(std::int64_t sequence) {
        sequence_ = sequence;
        for (const std::size_t operand : {1, 2}) {
            const View all = given(operand);
            const View cells = slice_of(all, 3, sequence / (given(0).ne[3] / all.ne[3]));
            if (in_place_) {
                tile_.place(own_.sources[operand], cells.data);
            } else {
                const View padded = tile_.view(own_.sources[operand]);
                std::ranges::fill(runtime::memory_of(own_.sources[operand], tile_.capture()), std::byte{});
                copy(cells, slice_of(padded, 1, 0, cells.ne[1]));
            }
        }
    }

    /// False if the result cannot be trusted.
    bool run(std::int64_t first, std::int64_t count, const RunTile& run) {
        const View queries = tile_.view(own_.sources[0]);
        copy(slice_of(slice_of(given(0), 3, sequence_), 1, first, count), slice_of(queries, 1, 0, count));
        repeat_last(queries, 1, count);
        if (!stage_mask(first, count)) {
            return false;
        }
        run(tile_.capture());
        const View result = slice_of(tile_.view(own_.result), 2, 0, count);
        copy(result,
             slice_of(slice_of(runtime::view_of(node_.result, piece_), 3, sequence_), 2, first, count));
        // A hidden cell may hold anything, such as an earlier request's overflow.
        const std::span numbers(kernels::floats(result.data),
                                static_cast<std::size_t>(result.ne[0] * result.rows()));
        return std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); });
    }

private:
    [[nodiscard]] View given(std::size_t operand) const {
        return runtime::view_of(node_.sources[operand], piece_);
    }

    /// False if a token attends to nothing.
    bool stage_mask(std::int64_t first, std::int64_t count) {
        const View from = slice_of(given(3), 3, sequence_ % given(3).ne[3]);
        const View to = tile_.view(own_.sources[3]);
        const auto attended = static_cast<std::size_t>(given(1).ne[1]);
        for (std::int64_t head = 0; head < to.ne[2]; ++head) {
            for (std::int64_t token = 0; token < to.ne[1]; ++token) {
                const std::span row = halves(from, first + std::min(token, count - 1), head).first(attended);
                if (std::ranges::all_of(row, [](std::uint16_t bias) { return bias == hidden; })) {
                    return false;
                }
                std::ranges::copy(row, halves(to, token, head).begin());
                std::ranges::fill(halves(to, token, head).subspan(attended), hidden);
            }
        }
        return true;
    }

    const Capture& piece_;
    const graph::Node& node_;
    graph::Node own_;
    TileCapture tile_;
    bool in_place_;
    std::int64_t sequence_ = 0;
};

bool has_tiles(const Capture& piece) {
    const graph::Node& node = piece.graph.nodes.front();
    const auto [q, k, v, mask, sinks, lists] = lower::unpack<6>(node.sources);
    // With no mask, as for the patches of an image, there is no way to hide cells.
    return piece.graph.nodes.size() == 1 && mask != absent && lists == absent &&
           piece.graph[mask].type.name == "f16" && piece.geometry[mask].nb[0] == sizeof hidden &&
           piece.graph[node.result].root == node.result && piece.geometry[node.result].elements() > 0 &&
           piece.geometry[k].elements() > 0;
}

}  // namespace

Tiling run_attention(const Capture& piece, const RunTile& run) {
    if (!has_tiles(piece)) {
        return Tiling::none;
    }
    const auto [q, k, v] = lower::unpack<3>(piece.graph.nodes.front().sources);
    const std::int64_t attended = piece.geometry[k].ne[1];
    const std::int64_t room = std::min(room_of(k, piece), room_of(v, piece));
    if (room == 0 && (piece.graph[k].type.block_elements > 1 || piece.graph[v].type.block_elements > 1)) {
        return Tiling::none;
    }
    const std::int64_t cells = room > 0 ? std::min(room, length_for(attended, shortest_in_place))
                                        : length_for(attended, shortest_copied);
    const std::int64_t tokens = piece.geometry[q].ne[1];
    const std::int64_t queries = tokens <= most_single_tokens ? 1 : chunk_rows;
    AttentionTile tile(piece, queries, cells, room > 0);
    for (std::int64_t sequence = 0; sequence < piece.geometry[q].ne[3]; ++sequence) {
        tile.choose_sequence(sequence);
        for (std::int64_t first = 0; first < tokens; first += queries) {
            if (!tile.run(first, std::min(queries, tokens - first), run)) {
                return Tiling::given_up;
            }
        }
    }
    return Tiling::done;
}

}  // namespace ggml_openvino::device
