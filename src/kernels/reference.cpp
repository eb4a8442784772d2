#include "kernels/reference.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "kernels/alibi.h"
#include "kernels/convert.h"
#include "kernels/ids.h"
#include "kernels/tasks.h"

namespace ggml_openvino::kernels::reference {
namespace {

using Row = std::vector<float>;

constexpr float infinity = std::numeric_limits<float>::infinity();

/// Multiply-adds that repay waking a thread.
constexpr std::int64_t grain = 16384;

Row read_row(const View& view, std::int64_t i1, std::int64_t i2, std::int64_t i3) {
    Row row(view.ne[0]);
    decode(run_at(view, 0, i1, i2, i3), row.data(), view.ne[0]);
    return row;
}

Row rounded_row(Format weights, const View& view, std::int64_t i1, std::int64_t i2, std::int64_t i3) {
    Row row = read_row(view, i1, i2, i3);
    round_for(weights, row.data(), view.ne[0]);
    return row;
}

float dot(const Row& a, const Row& b) {
    return static_cast<float>(std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0));
}

float* result_row(const View& result, std::int64_t i1, std::int64_t i2, std::int64_t i3) {
    return reinterpret_cast<float*>(result.row(i1, i2, i3));
}

/// Sets `results[j][i]` to row i of matrix `(i2, i3)` times `inputs[j]`.
void multiply_matrix(const Machine& machine, const View& weights, std::int64_t i2, std::int64_t i3,
                     const std::vector<Row>& inputs, const std::vector<float*>& results) {
    const int threads = threads_for(machine, weights.ne[0] * weights.ne[1] * std::ssize(inputs), grain);
    run_ranges(machine, threads, weights.ne[1], [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) {
            const Row row = read_row(weights, i, i2, i3);
            for (std::size_t j = 0; j < inputs.size(); ++j) {
                results[j][i] = dot(row, inputs[j]);
            }
        }
    });
}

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

void multiply(const Machine& machine, const Product& product, const View& x) {
    const View& weights = product.weights;
    for (std::int64_t i3 = 0; i3 < x.ne[3]; ++i3) {
        for (std::int64_t i2 = 0; i2 < x.ne[2]; ++i2) {
            std::vector<Row> inputs;
            std::vector<float*> results;
            for (std::int64_t i1 = 0; i1 < x.ne[1]; ++i1) {
                inputs.push_back(rounded_row(weights.format, x, i1, i2, i3));
                results.push_back(result_row(product.result, i1, i2, i3));
            }
            multiply_matrix(machine, weights, i2 / (x.ne[2] / weights.ne[2]), i3 / (x.ne[3] / weights.ne[3]),
                            inputs, results);
        }
    }
}

void multiply_experts(const Machine& machine, const Product& product, const View& x, const View& ids) {
    for (std::int64_t token = 0; token < ids.ne[1]; ++token) {
        for (std::int64_t slot = 0; slot < ids.ne[0]; ++slot) {
            if (const std::int64_t expert = id_at(ids, slot, token); expert != skipped_expert) {
                multiply_matrix(machine, product.weights, expert, 0,
                                {rounded_row(product.weights.format, x, slot % x.ne[1], token, 0)},
                                {result_row(product.result, slot, token, 0)});
            }
        }
    }
}

void attend(const Machine& machine, const Attention& attention) {
    const View& q = attention.q;
    const int threads = threads_for(machine, q.rows() * q.ne[0] * attention.cells(), grain);
    run_tasks(machine, threads, q.rows(), [&](std::int64_t row) {
        attend_row(attention, row % q.ne[1], row / q.ne[1] % q.ne[2], row / q.ne[1] / q.ne[2]);
    });
}

}  // namespace ggml_openvino::kernels::reference
