// For each KV tile: the QK product, the softmax, and the PV product. Cells that every query masks are
// skipped.

#include "kernels/attention/query_tile.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "base/alibi.h"
#include "kernels/parallel/tasks.h"
#include "kernels/rows/convert.h"

namespace ggml_openvino::kernels {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr std::int64_t float_bytes = sizeof(float);

/// Floats from one query's scores to the next's: room for a vector to overhang, and no power of two.
constexpr std::int64_t score_stride = tile_cells + vector_bytes / sizeof(float);

constexpr std::int64_t prefetch_cells = 32;

Matrix rows_of(const View& cache, const Attention& a, const Partition& partition, std::int64_t gqa_group) {
    const Query any = partition.query(gqa_group, 0);
    const std::int64_t head = any.head * cache.ne[2] / a.q.ne[2];
    Matrix rows{cache.row(0, head, any.sequence * cache.ne[3] / a.q.ne[3]), cache.nb[1], cache.ne[1],
                cache.ne[0], prefetch_cells * cache.nb[1]};
    if (partition.head_batch > 1 && partition.interleaves(cache)) {
        // Not its own rows of the next tile, but its share of that tile's bytes, so that all go by in order.
        rows.ahead = partition.kv_tile * cache.nb[1] + head * (partition.kv_tile - 1) * cache.nb[2];
        rows.drift = cache.nb[2] - cache.nb[1];
    }
    return rows;
}

void multiply(const FormatRoutines& format, const Matrix& rows, const Batch& batch) {
    const Scratch panels(batch.count > format.gemv_limit ? panel_bytes : 0);
    format.matmul(rows, batch, panels.bytes());
}

}  // namespace

QueryTile::QueryTile(const Attention& a, Isa isa, const Partition& partition, std::int64_t gqa_group,
                     std::int64_t first)
    : a_(a),
      routines_(*routines(isa)),
      keys_(routines_.format(a.k.format)),
      values_(routines_.format(a.v.format)),
      sequence_(partition.query(gqa_group, 0).sequence),
      count_(std::min(partition.query_tile, partition.group_queries - first)),
      query_bytes_(keys_.prepared_bytes(a.q.ne[0])),
      sum_stride_(round_up(a.v.ne[0], vector_bytes / float_bytes)),
      queries_(count_ * query_bytes_),
      scores_(count_ * score_stride * float_bytes),
      masks_(count_ * score_stride * float_bytes),
      sums_(count_ * sum_stride_ * float_bytes),
      k_(rows_of(a.k, a, partition, gqa_group)),
      v_(rows_of(a.v, a, partition, gqa_group)) {
    const Scratch query(a.q.ne[0] * float_bytes);
    std::fill_n(sums_.floats(), count_ * sum_stride_, 0.0F);
    for (std::int64_t i = 0; i < count_; ++i) {
        const auto [token, head, sequence] = partition.query(gqa_group, first + i);
        convert(isa, run_at(a.q, 0, token, head, sequence), run_of(query.floats()), a.q.ne[0]);
        keys_.prepare(query.floats(), queries_.bytes() + i * query_bytes_, a.q.ne[0]);
        rows_[i].mask = a.mask ? a.mask->row(token, head % a.mask->ne[2], sequence % a.mask->ne[3]) : nullptr;
        rows_[i].slope = alibi_slope(a.max_bias, head, a.q.ne[2]);
        rows_[i].softmax = {-infinity, 0};
    }
}

void QueryTile::attend(std::int64_t first, std::int64_t count) {
    const Visible seen = read_masks(first, count);
    if (seen.begin >= seen.end) {
        return;
    }
    const std::int64_t cells = seen.end - seen.begin;
    const std::int64_t cell = first + seen.begin;

    std::array<std::int64_t, tile_queries> live;
    std::array<const std::byte*, tile_queries> inputs;
    std::array<float*, tile_queries> outputs;
    Batch batch{inputs.data(), outputs.data(), 0};
    for (std::int64_t i = 0; i < count_; ++i) {
        if (rows_[i].visible.begin < rows_[i].visible.end) {
            live[batch.count] = i;
            inputs[batch.count] = queries_.bytes() + i * query_bytes_;
            outputs[batch.count++] = scores_.floats() + i * score_stride;
        }
    }
    const std::int64_t key_bytes = row_bytes_of(a_.k);
    const std::int64_t value_bytes = row_bytes_of(a_.v);
    std::optional<Scratch> scattered;
    std::byte* const gathered = are_adjacent(cell, cells)
                                    ? nullptr
                                    : scattered.emplace(cells * std::max(key_bytes, value_bytes)).bytes();
    multiply(keys_, rows_for(k_, key_bytes, cell, cells, gathered), batch);

    for (std::int64_t j = 0; j < batch.count; ++j) {
        Row& row = rows_[live[j]];
        const float* bias = row.visible.plain ? nullptr : row.bias + seen.begin;
        const float shrink =
            routines_.softmax({outputs[j], bias, cells, a_.scale, a_.softcap, row.slope}, row.softmax);
        inputs[j] = reinterpret_cast<const std::byte*>(outputs[j]);
        outputs[j] = sums(live[j]);
        if (shrink != 1) {
            std::for_each_n(outputs[j], a_.v.ne[0], [shrink](float& sum) { sum *= shrink; });
        }
    }
    batch.accumulate = true;
    add_values(rows_for(v_, value_bytes, cell, cells, gathered), batch);
}

bool QueryTile::are_adjacent(std::int64_t cell, std::int64_t cells) const {
    for (std::int64_t i = 1; a_.rows && i < cells; ++i) {
        if (a_.row_of(cell + i, sequence_) != a_.row_of(cell, sequence_) + i) {
            return false;
        }
    }
    return true;
}

Matrix QueryTile::rows_for(Matrix cache, std::int64_t row_bytes, std::int64_t cell, std::int64_t cells,
                           std::byte* gathered) const {
    if (gathered == nullptr) {
        cache.data += a_.row_of(cell, sequence_) * cache.stride;
        cache.rows = cells;
        return cache;
    }
    for (std::int64_t i = 0; i < cells; ++i) {
        std::copy_n(cache.data + a_.row_of(cell + i, sequence_) * cache.stride, row_bytes,
                    gathered + i * row_bytes);
    }
    return {gathered, row_bytes, cells, cache.columns, 0};
}

Visible QueryTile::read_masks(std::int64_t first, std::int64_t count) {
    const auto decode_mask = a_.mask ? routines_.format(a_.mask->format).decode : nullptr;
    Visible any{count, 0, false};
    for (std::int64_t i = 0; i < count_; ++i) {
        Row& row = rows_[i];
        if (decode_mask == nullptr) {
            row.visible = {0, count, true};
        } else if (i > 0 && row.mask == rows_[i - 1].mask) {
            row.bias = rows_[i - 1].bias;
            row.visible = rows_[i - 1].visible;
        } else {
            float* const bias = masks_.floats() + i * score_stride;
            const std::int64_t step = a_.mask->nb[0];
            decode_mask({row.mask + first * step, 0, 1, count, tile_cells * step}, bias, 0);
            row.bias = bias;
            row.visible = routines_.find_visible(bias, count);
        }
        any.begin = std::min(any.begin, row.visible.begin);
        any.end = std::max(any.end, row.visible.end);
    }
    return any;
}

void QueryTile::add_values(const Matrix& rows, const Batch& batch) const {
    const View& v = a_.v;
    const std::int64_t cells = rows.rows;
    if (!has_packed_rows(v)) {
        const Matrix transposed{rows.data, v.nb[0], v.ne[0], cells, tile_cells * v.nb[1]};
        multiply(values_, transposed, batch);
    } else if (values_.pv_product != nullptr && batch.count <= few_inputs) {
        values_.pv_product(rows, batch);
    } else {
        const Scratch decoded(cells * sum_stride_ * float_bytes);
        values_.decode(rows, decoded.floats(), sum_stride_);
        routines_.format(Format::f32)
            .pv_product({decoded.bytes(), sum_stride_ * float_bytes, cells, v.ne[0], 0}, batch);
    }
}

}  // namespace ggml_openvino::kernels
