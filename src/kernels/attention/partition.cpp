// Chooses the largest tiles that still give every thread several tasks.

#include "kernels/attention/partition.h"

#include <algorithm>
#include <numeric>

#include "kernels/parallel/tasks.h"
#include "kernels/rows/convert.h"
#include "kernels/simd/routines.h"

namespace ggml_openvino::kernels {
namespace {

constexpr std::int64_t shortest_kv_split = tile_cells / 2;

/// A head batch's tile of keys. It, the values and the next of both should stay in the second-level cache.
constexpr std::int64_t head_batch_tile_bytes = 32768;
constexpr std::int64_t shortest_tile = 32;

}  // namespace

Partition::Partition(const Attention& a, int threads)
    : group_heads(std::gcd(a.q.ne[2] / a.k.ne[2], a.q.ne[2] / a.v.ne[2])),
      groups_per_sequence(a.q.ne[2] / group_heads),
      group_queries(group_heads * a.q.ne[1]),
      gqa_groups(groups_per_sequence * a.q.ne[3]) {
    const std::int64_t length = a.cells();
    // Narrower query tiles unpack the cache more often, and KV splits must be merged: both only to fill the
    // threads.
    const std::int64_t wanted = threads == 1 ? 1 : 4 * threads;
    if (group_queries <= few_inputs && groups_per_sequence > 1 && interleaves(a.k) &&
        a.q.ne[3] * ceil_div(length, shortest_kv_split) >= wanted) {
        head_batch = groups_per_sequence;
        kv_tile = std::clamp(head_batch_tile_bytes / a.k.nb[1] / shortest_tile * shortest_tile, shortest_tile,
                             tile_cells);
    }
    head_batches = gqa_groups / head_batch;
    const bool plenty = gqa_groups * ceil_div(group_queries, tile_queries) >= wanted;
    query_tile = std::min(group_queries, plenty ? tile_queries : tile_queries / 2);
    query_tiles = ceil_div(group_queries, query_tile);
    kv_split = round_up(ceil_div(length, ceil_div(wanted, head_batches * query_tiles)),
                        head_batch > 1 ? shortest_tile : shortest_kv_split);
    kv_splits = ceil_div(length, kv_split);
}

bool Partition::interleaves(const View& cache) const {
    const std::int64_t row_bytes = row_bytes_of(cache);
    return cache.ne[2] == groups_per_sequence && cache.nb[2] == row_bytes &&
           cache.nb[1] == groups_per_sequence * row_bytes;
}

}  // namespace ggml_openvino::kernels
