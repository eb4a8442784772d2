// Two passes over the cache for each query, with sums in double precision.

#include "kernels/attention/reference.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "base/alibi.h"
#include "kernels/parallel/tasks.h"
#include "kernels/rows/reference.h"

namespace ggml_openvino::kernels::reference {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

}  // namespace

void attend_row(const Attention& attention, std::int64_t token, std::int64_t head, std::int64_t sequence) {
    const Attention& a = attention;
    const auto shared_row = [&](const View& cache, std::int64_t cell) {
        return read_row(cache, a.row_of(cell, sequence), head / (a.q.ne[2] / cache.ne[2]),
                        sequence / (a.q.ne[3] / cache.ne[3]));
    };
    const Row q = rounded_row(a.k.format, a.q, token, head, sequence);
    const float slope = alibi_slope(a.max_bias, head, a.q.ne[2]);
    const float sink = a.sinks ? read_row(*a.sinks, 0, 0, 0)[head] : -infinity;

    Row scores = a.mask ? read_row(*a.mask, token, head % a.mask->ne[2], sequence % a.mask->ne[3]) : Row();
    scores.resize(a.cells());
    float peak = sink;
    for (std::int64_t cell = 0; cell < a.cells(); ++cell) {
        if (scores[cell] != -infinity) {
            const float score = a.scale * dot(q, shared_row(a.k, cell));
            const float capped = a.softcap != 0 ? a.softcap * std::tanh(score / a.softcap) : score;
            scores[cell] = capped + slope * scores[cell];
            peak = std::max(peak, scores[cell]);
        }
    }

    std::vector<double> sum(a.v.ne[0]);
    double total = sink != -infinity ? std::exp(sink - peak) : 0;
    for (std::int64_t cell = 0; cell < a.cells(); ++cell) {
        if (scores[cell] != -infinity) {
            const double weight = std::exp(scores[cell] - peak);
            const Row v = shared_row(a.v, cell);
            for (std::size_t i = 0; i < v.size(); ++i) {
                sum[i] += weight * v[i];
            }
            total += weight;
        }
    }
    std::ranges::transform(sum, result_row(a.result, head, token, sequence),
                           [&](double value) { return static_cast<float>(total != 0 ? value / total : 0); });
}

void flash_attention(const Machine& machine, const Attention& attention) {
    const View& q = attention.q;
    const int threads = threads_for(machine, q.rows() * q.ne[0] * attention.cells(), grain);
    run_tasks(machine, threads, q.rows(), [&](std::int64_t row) {
        attend_row(attention, row % q.ne[1], row / q.ne[1] % q.ne[2], row / q.ne[1] / q.ne[2]);
    });
}

}  // namespace ggml_openvino::kernels::reference
