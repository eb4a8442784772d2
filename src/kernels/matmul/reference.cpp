// Each row of weights is decoded once, and meets each input in double precision.

#include "kernels/matmul/reference.h"

#include "kernels/parallel/tasks.h"
#include "kernels/rows/ids.h"
#include "kernels/rows/reference.h"

namespace ggml_openvino::kernels::reference {
namespace {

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

void matmul(const Machine& machine, const Matmul& op, const View& x) {
    const View& weights = op.weights;
    for (std::int64_t i3 = 0; i3 < x.ne[3]; ++i3) {
        for (std::int64_t i2 = 0; i2 < x.ne[2]; ++i2) {
            std::vector<Row> inputs;
            std::vector<float*> results;
            for (std::int64_t i1 = 0; i1 < x.ne[1]; ++i1) {
                inputs.push_back(rounded_row(weights.format, x, i1, i2, i3));
                results.push_back(result_row(op.result, i1, i2, i3));
            }
            multiply_matrix(machine, weights, i2 / (x.ne[2] / weights.ne[2]), i3 / (x.ne[3] / weights.ne[3]),
                            inputs, results);
        }
    }
}

void matmul_experts(const Machine& machine, const Matmul& op, const View& x, const View& ids) {
    for (std::int64_t token = 0; token < ids.ne[1]; ++token) {
        for (std::int64_t slot = 0; slot < ids.ne[0]; ++slot) {
            if (const std::int64_t expert = id_at(ids, slot, token); expert != skipped_expert) {
                multiply_matrix(machine, op.weights, expert, 0,
                                {rounded_row(op.weights.format, x, slot % x.ne[1], token, 0)},
                                {result_row(op.result, slot, token, 0)});
            }
        }
    }
}

}  // namespace ggml_openvino::kernels::reference
