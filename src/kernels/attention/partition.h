#pragma once

// How attention's work is divided among threads: by KV head, by query, and if need be along the cache.

#include <cstdint>

#include "kernels/attention/attention.h"

namespace ggml_openvino::kernels {

/// A tile is at most this many queries by this many cells of the cache.
constexpr std::int64_t tile_queries = 96;
constexpr std::int64_t tile_cells = 256;

struct Query {
    std::int64_t token;
    std::int64_t head;
    std::int64_t sequence;
};

/// A *GQA group* is the queries that read the same K and V: every token of the heads that share a KV head. A
/// task takes one query tile of each GQA group in a head batch, over one KV split.
///
/// A *head batch* is mostly one GQA group. With few queries memory is the limit, and the KV heads of a cell
/// lie side by side. Then all the GQA groups of a sequence take turns at each KV tile, so that the cache is
/// fetched in the order of its addresses.
struct Partition {
    std::int64_t group_heads;  ///< Query heads in a GQA group.
    std::int64_t groups_per_sequence;
    std::int64_t group_queries;  ///< Queries in a GQA group.
    std::int64_t gqa_groups;
    std::int64_t head_batch = 1;  ///< GQA groups in a head batch.
    std::int64_t head_batches;
    std::int64_t query_tile;            ///< Queries in a query tile.
    std::int64_t query_tiles;           ///< In each GQA group.
    std::int64_t kv_tile = tile_cells;  ///< Cells that pass at a time.
    std::int64_t kv_split;              ///< Cells in a KV split.
    std::int64_t kv_splits;

    Partition(const Attention& a, int threads);

    [[nodiscard]] Query query(std::int64_t gqa_group, std::int64_t member) const {
        return {member / group_heads, gqa_group % groups_per_sequence * group_heads + member % group_heads,
                gqa_group / groups_per_sequence};
    }

    /// Whether each cell of the cache is just a row for each group.
    [[nodiscard]] bool interleaves(const View& cache) const;
};

}  // namespace ggml_openvino::kernels
