// Runs the tasks of a `Partition`, and merges the partial results of the KV splits, as in flash decoding.

#include "kernels/attention/attention.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <list>

#include "kernels/attention/query_tile.h"
#include "kernels/attention/reference.h"
#include "kernels/parallel/scratch.h"
#include "kernels/parallel/tasks.h"
#include "kernels/rows/convert.h"
#include "kernels/simd/vectorized.h"

namespace ggml_openvino::kernels {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// Multiply-adds that repay waking a thread.
constexpr std::int64_t grain = 1 << 16;

/// Writes a query's result from `part(0)` to `part(count - 1)`.
template <typename Part>
void finish(const Attention& a, const Query& query, std::int64_t count, const Part& part) {
    float sink = -infinity;
    if (a.sinks) {
        decode(run_at(*a.sinks, query.head, 0, 0, 0), &sink, 1);
    }
    float peak = std::max(sink, std::numeric_limits<float>::lowest());
    for (std::int64_t p = 0; p < count; ++p) {
        peak = std::max(peak, part(p).softmax.peak);
    }

    const std::int64_t size = a.v.ne[0];
    auto* const result = reinterpret_cast<float*>(a.result.row(query.head, query.token, query.sequence));
    std::fill_n(result, size, 0.0F);
    float total = a.sinks ? std::exp(sink - peak) : 0;
    for (std::int64_t p = 0; p < count; ++p) {
        const auto [softmax, sums] = part(p);
        const float weight = std::exp(softmax.peak - peak);
        total += weight * softmax.total;
        for (std::int64_t i = 0; i < size; ++i) {
            result[i] += weight * sums[i];
        }
    }
    const float factor = total != 0 ? 1 / total : 0;
    int spoilt = 0;
    for (std::int64_t i = 0; i < size; ++i) {
        result[i] *= factor;
        spoilt |= static_cast<int>(std::isnan(result[i]));
    }
    // A hidden cell amid visible ones is multiplied by 0, which does not hide a NaN. Such a cache is too rare
    // to slow the tiles down for.
    if (spoilt != 0 && !std::isnan(total)) {
        reference::attend_row(a, query.token, query.head, query.sequence);
    }
}

bool is_vectorized(const Machine& machine, const Attention& a) {
    const FormatInfo& values = info(a.v.format);
    const bool transposed = values.block_elements == 1 && a.v.nb[1] == values.block_bytes && !a.rows;
    return machine.isa != Isa::reference && !a.k.empty() && a.cells() > 0 && has_packed_rows(a.k) &&
           (has_packed_rows(a.v) || transposed) && (!a.mask || has_packed_rows(*a.mask));
}

}  // namespace

void flash_attention(const Machine& machine, const Attention& attention) {
    const Attention& a = attention;
    if (a.result.empty()) {
        return;
    }
    if (a.rows) {
        check_ids(*a.rows, a.k.ne[1], IdKind::cell);
    }
    if (!is_vectorized(machine, a)) {
        reference::flash_attention(machine, a);
        return;
    }

    const std::int64_t size = a.v.ne[0];
    const int threads = threads_for(machine, a.q.rows() * a.cells() * (a.k.ne[0] + size), grain);
    const Partition partition(a, threads);

    // Where the cache is split, each query has a record per KV split: its sums, its peak and its total.
    const std::int64_t records = partition.kv_splits > 1 ? a.q.rows() * partition.kv_splits : 0;
    const Scratch partials(records * (size + 2) * std::int64_t{sizeof(float)});
    const auto record = [&](std::int64_t query, std::int64_t kv_split) {
        return partials.floats() + (query * partition.kv_splits + kv_split) * (size + 2);
    };

    const auto deliver = [&](const QueryTile& query_tile, std::int64_t gqa_group, std::int64_t first,
                             std::int64_t kv_split) {
        for (std::int64_t i = 0; i < query_tile.size(); ++i) {
            const Partial partial = query_tile.partial(i);
            if (records == 0) {
                vectorized(machine.isa, [&] {
                    finish(a, partition.query(gqa_group, first + i), 1,
                           [&](std::int64_t) { return partial; });
                });
            } else {
                float* const tail = std::copy_n(
                    partial.sums, size, record(gqa_group * partition.group_queries + first + i, kv_split));
                tail[0] = partial.softmax.peak;
                tail[1] = partial.softmax.total;
            }
        }
    };

    // Heads are neighbours in the cache, so head batches follow each other. Under a causal mask late query
    // tiles see the most, so they alternate with early ones.
    const auto attend_head_batch = [&](std::int64_t task) {
        const std::int64_t turn = task % partition.query_tiles;
        const std::int64_t first =
            (turn % 2 == 0 ? partition.query_tiles - 1 - turn / 2 : turn / 2) * partition.query_tile;
        const std::int64_t kv_split = task / partition.query_tiles / partition.head_batches;
        std::int64_t gqa_group = task / partition.query_tiles % partition.head_batches * partition.head_batch;
        std::list<QueryTile> query_tiles;
        for (std::int64_t i = 0; i < partition.head_batch; ++i) {
            query_tiles.emplace_back(a, machine.isa, partition, gqa_group + i, first);
        }
        const std::int64_t end = std::min((kv_split + 1) * partition.kv_split, a.cells());
        for (std::int64_t cell = kv_split * partition.kv_split; cell < end; cell += partition.kv_tile) {
            for (QueryTile& query_tile : query_tiles) {
                query_tile.attend(cell, std::min(partition.kv_tile, end - cell));
            }
        }
        for (const QueryTile& query_tile : query_tiles) {
            deliver(query_tile, gqa_group++, first, kv_split);
        }
    };
    run_tasks(machine, threads, partition.head_batches * partition.kv_splits * partition.query_tiles,
              attend_head_batch);

    const auto merge_range = [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) {
            finish(a, partition.query(i / partition.group_queries, i % partition.group_queries),
                   partition.kv_splits, [&](std::int64_t kv_split) {
                       const float* sums = record(i, kv_split);
                       return Partial{{sums[size], sums[size + 1]}, sums};
                   });
        }
    };
    if (records != 0) {
        run_ranges(machine, threads_for(machine, records * size, grain / 2), a.q.rows(), merge_range);
    }
}

}  // namespace ggml_openvino::kernels
