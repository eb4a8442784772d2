#include "kernels/attention.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/alibi.h"
#include "kernels/convert.h"
#include "kernels/reference.h"
#include "kernels/routines.h"
#include "kernels/scratch.h"
#include "kernels/tasks.h"

namespace ggml_openvino::kernels {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// A tile is this many queries by this many cells of the cache.
constexpr std::int64_t tile_queries = 96;
constexpr std::int64_t tile_cells = 256;

/// Floats from one query's scores to the next's: room for a vector to overhang, and no power of two.
constexpr std::int64_t score_stride = tile_cells + vector_bytes / sizeof(float);

constexpr std::int64_t prefetch_cells = 32;

/// Multiply-adds that repay waking a thread.
constexpr std::int64_t grain = 1 << 16;

constexpr std::int64_t float_bytes = sizeof(float);

struct Query {
    std::int64_t token;
    std::int64_t head;
    std::int64_t sequence;
};

/// How the work is cut. A family is the queries that read the same K and V: every token of a group of heads.
/// A task takes a band of one family over a stretch of the cache.
struct Cut {
    std::int64_t group;
    std::int64_t groups;
    std::int64_t family_size;
    std::int64_t families;
    std::int64_t band;
    std::int64_t bands;
    std::int64_t stretch;
    std::int64_t stretches;

    Cut(const Attention& a, int threads)
        : group(std::gcd(a.q.ne[2] / a.k.ne[2], a.q.ne[2] / a.v.ne[2])),
          groups(a.q.ne[2] / group),
          family_size(group * a.q.ne[1]),
          families(groups * a.q.ne[3]) {
        // Narrower bands unpack the cache more often, and stretches must be merged: both only to fill the
        // threads.
        const std::int64_t wanted = threads == 1 ? 1 : 4 * threads;
        const bool plenty = families * ceil_div(family_size, tile_queries) >= wanted;
        band = std::min(family_size, plenty ? tile_queries : tile_queries / 2);
        bands = ceil_div(family_size, band);
        stretch = round_up(ceil_div(a.k.ne[1], ceil_div(wanted, families * bands)), tile_cells / 2);
        stretches = ceil_div(a.k.ne[1], stretch);
    }

    [[nodiscard]] Query query(std::int64_t family, std::int64_t member) const {
        return {member / group, family % groups * group + member % group, family / groups};
    }
};

/// A query's result over some cells: a softmax, and the values summed by its weights.
struct Partial {
    Softmax softmax;
    const float* sums;
};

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

/// Flash attention for a band of queries: the cache passes a tile at a time under a running softmax.
class Band {
public:
    Band(const Attention& a, Isa isa, const Cut& cut, std::int64_t family, std::int64_t first)
        : a_(a),
          routines_(*routines(isa)),
          keys_(routines_.format(a.k.format)),
          values_(routines_.format(a.v.format)),
          count_(std::min(cut.band, cut.family_size - first)),
          query_bytes_(keys_.prepared_bytes(a.q.ne[0])),
          sum_stride_(round_up(a.v.ne[0], vector_bytes / float_bytes)),
          queries_(count_ * query_bytes_),
          scores_(count_ * score_stride * float_bytes),
          masks_(count_ * score_stride * float_bytes),
          sums_(count_ * sum_stride_ * float_bytes),
          panels_(std::max({panel_bytes, tile_cells * sum_stride_ * float_bytes, a.q.ne[0] * float_bytes})) {
        const Query any = cut.query(family, first);
        const auto shared = [&](const View& cache) {
            return cache.row(0, any.head * cache.ne[2] / a.q.ne[2], any.sequence * cache.ne[3] / a.q.ne[3]);
        };
        k_ = shared(a.k);
        v_ = shared(a.v);
        std::fill_n(sums_.floats(), count_ * sum_stride_, 0.0F);
        for (std::int64_t i = 0; i < count_; ++i) {
            const auto [token, head, sequence] = cut.query(family, first + i);
            convert(isa, run_at(a.q, 0, token, head, sequence), run_of(panels_.floats()), a.q.ne[0]);
            keys_.prepare(panels_.floats(), queries_.bytes() + i * query_bytes_, a.q.ne[0]);
            rows_[i].mask =
                a.mask ? a.mask->row(token, head % a.mask->ne[2], sequence % a.mask->ne[3]) : nullptr;
            rows_[i].slope = alibi_slope(a.max_bias, head, a.q.ne[2]);
            rows_[i].softmax = {-infinity, 0};
        }
    }

    [[nodiscard]] std::int64_t size() const { return count_; }
    [[nodiscard]] Partial partial(std::int64_t i) const { return {rows_[i].softmax, sums(i)}; }

    /// Takes in `count` cells from `first` on: at most a tile's.
    void attend(std::int64_t first, std::int64_t count) {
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
        keys_.multiply(cache_rows(a_.k, k_, cell, cells), batch, panels_.bytes());

        for (std::int64_t j = 0; j < batch.count; ++j) {
            Row& row = rows_[live[j]];
            const float* bias = row.visible.plain ? nullptr : row.bias + seen.begin;
            const float shrink =
                routines_.weigh({outputs[j], bias, cells, a_.scale, a_.softcap, row.slope}, row.softmax);
            inputs[j] = reinterpret_cast<const std::byte*>(outputs[j]);
            outputs[j] = sums(live[j]);
            if (shrink != 1) {
                std::for_each_n(outputs[j], a_.v.ne[0], [shrink](float& sum) { sum *= shrink; });
            }
        }
        batch.accumulate = true;
        add_values(cell, cells, batch);
    }

private:
    struct Row {
        const std::byte* mask;
        float slope;
        Softmax softmax;
        const float* bias;  ///< The mask over the current tile.
        Visible visible;
    };

    [[nodiscard]] float* sums(std::int64_t i) const { return sums_.floats() + i * sum_stride_; }

    static Matrix cache_rows(const View& cache, const std::byte* head, std::int64_t cell,
                             std::int64_t cells) {
        return {head + cell * cache.nb[1], cache.nb[1], cells, cache.ne[0], prefetch_cells * cache.nb[1]};
    }

    /// Finds what each query sees of a tile, and returns what any does.
    Visible read_masks(std::int64_t first, std::int64_t count) {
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

    void add_values(std::int64_t cell, std::int64_t cells, const Batch& batch) const {
        const View& v = a_.v;
        if (!has_packed_rows(v)) {
            const Matrix transposed{v_ + cell * v.nb[1], v.nb[0], v.ne[0], cells, tile_cells * v.nb[1]};
            values_.multiply(transposed, batch, panels_.bytes());
        } else if (values_.mix != nullptr && batch.count <= few_inputs) {
            values_.mix(cache_rows(v, v_, cell, cells), batch);
        } else {
            values_.decode(cache_rows(v, v_, cell, cells), panels_.floats(), sum_stride_);
            routines_.format(Format::f32)
                .mix({panels_.bytes(), sum_stride_ * float_bytes, cells, v.ne[0], 0}, batch);
        }
    }

    const Attention& a_;
    const Routines& routines_;
    FormatRoutines keys_;
    FormatRoutines values_;
    std::int64_t count_;
    std::int64_t query_bytes_;
    std::int64_t sum_stride_;
    Scratch queries_;
    Scratch scores_;
    Scratch masks_;
    Scratch sums_;
    Scratch panels_;
    const std::byte* k_;
    const std::byte* v_;
    std::array<Row, tile_queries> rows_;
};

bool is_vectorized(const Machine& machine, const Attention& a) {
    const FormatInfo& values = info(a.v.format);
    const bool transposed = values.block_elements == 1 && a.v.nb[1] == values.block_bytes;
    return machine.isa != Isa::reference && !a.k.empty() && has_packed_rows(a.k) &&
           (has_packed_rows(a.v) || transposed) && (!a.mask || has_packed_rows(*a.mask));
}

}  // namespace

void attend(const Machine& machine, const Attention& attention) {
    const Attention& a = attention;
    if (a.result.empty()) {
        return;
    }
    if (!is_vectorized(machine, a)) {
        reference::attend(machine, a);
        return;
    }

    const std::int64_t size = a.v.ne[0];
    const int threads = threads_for(machine, a.q.rows() * a.k.ne[1] * (a.k.ne[0] + size), grain);
    const Cut cut(a, threads);

    // Where the cache is cut, each query has a record per stretch: its sums, its peak and its total.
    const std::int64_t records = cut.stretches > 1 ? a.q.rows() * cut.stretches : 0;
    const Scratch partials(records * (size + 2) * float_bytes);
    const auto record = [&](std::int64_t query, std::int64_t stretch) {
        return partials.floats() + (query * cut.stretches + stretch) * (size + 2);
    };

    // Heads are neighbours in the cache, so families follow each other. Under a causal mask late bands see
    // the most, so they alternate with early ones.
    const auto attend_band = [&](std::int64_t task) {
        const std::int64_t turn = task % cut.bands;
        const std::int64_t first = (turn % 2 == 0 ? cut.bands - 1 - turn / 2 : turn / 2) * cut.band;
        const std::int64_t family = task / cut.bands % cut.families;
        const std::int64_t stretch = task / cut.bands / cut.families;
        Band band(a, machine.isa, cut, family, first);
        const std::int64_t end = std::min((stretch + 1) * cut.stretch, a.k.ne[1]);
        for (std::int64_t cell = stretch * cut.stretch; cell < end; cell += tile_cells) {
            band.attend(cell, std::min(tile_cells, end - cell));
        }
        for (std::int64_t i = 0; i < band.size(); ++i) {
            const Partial partial = band.partial(i);
            if (records == 0) {
                finish(a, cut.query(family, first + i), 1, [&](std::int64_t) { return partial; });
            } else {
                float* const tail =
                    std::copy_n(partial.sums, size, record(family * cut.family_size + first + i, stretch));
                tail[0] = partial.softmax.peak;
                tail[1] = partial.softmax.total;
            }
        }
    };
    run_tasks(machine, threads, cut.families * cut.stretches * cut.bands, std::cref(attend_band));

    const auto merge_range = [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) {
            finish(a, cut.query(i / cut.family_size, i % cut.family_size), cut.stretches,
                   [&](std::int64_t stretch) {
                       const float* sums = record(i, stretch);
                       return Partial{{sums[size], sums[size + 1]}, sums};
                   });
        }
    };
    if (records != 0) {
        run_ranges(machine, threads_for(machine, records * size, grain / 2), a.q.rows(), merge_range);
    }
}

}  // namespace ggml_openvino::kernels
