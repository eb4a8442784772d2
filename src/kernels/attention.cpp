#include "kernels/attention.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <list>

#include "kernels/attention_band.h"
#include "kernels/convert.h"
#include "kernels/reference.h"
#include "kernels/scratch.h"
#include "kernels/tasks.h"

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

void attend(const Machine& machine, const Attention& attention) {
    const Attention& a = attention;
    if (a.result.empty()) {
        return;
    }
    if (a.rows) {
        check_ids(*a.rows, a.k.ne[1], IdKind::cell);
    }
    if (!is_vectorized(machine, a)) {
        reference::attend(machine, a);
        return;
    }

    const std::int64_t size = a.v.ne[0];
    const int threads = threads_for(machine, a.q.rows() * a.cells() * (a.k.ne[0] + size), grain);
    const Cut cut(a, threads);

    // Where the cache is cut, each query has a record per stretch: its sums, its peak and its total.
    const std::int64_t records = cut.stretches > 1 ? a.q.rows() * cut.stretches : 0;
    const Scratch partials(records * (size + 2) * std::int64_t{sizeof(float)});
    const auto record = [&](std::int64_t query, std::int64_t stretch) {
        return partials.floats() + (query * cut.stretches + stretch) * (size + 2);
    };

    const auto deliver = [&](const Band& band, std::int64_t family, std::int64_t first,
                             std::int64_t stretch) {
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

    // Heads are neighbours in the cache, so parties follow each other. Under a causal mask late bands see
    // the most, so they alternate with early ones.
    const auto attend_party = [&](std::int64_t task) {
        const std::int64_t turn = task % cut.bands;
        const std::int64_t first = (turn % 2 == 0 ? cut.bands - 1 - turn / 2 : turn / 2) * cut.band;
        const std::int64_t stretch = task / cut.bands / cut.parties;
        std::int64_t family = task / cut.bands % cut.parties * cut.party;
        std::list<Band> bands;
        for (std::int64_t i = 0; i < cut.party; ++i) {
            bands.emplace_back(a, machine.isa, cut, family + i, first);
        }
        const std::int64_t end = std::min((stretch + 1) * cut.stretch, a.cells());
        for (std::int64_t cell = stretch * cut.stretch; cell < end; cell += cut.tile) {
            for (Band& band : bands) {
                band.attend(cell, std::min(cut.tile, end - cell));
            }
        }
        for (const Band& band : bands) {
            deliver(band, family++, first, stretch);
        }
    };
    run_tasks(machine, threads, cut.parties * cut.stretches * cut.bands, std::cref(attend_party));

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
