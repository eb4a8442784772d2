// Each head of each sequence is a task, which takes its tokens one by one.

#include "kernels/recurrent/delta_net.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>

#include "kernels/operands.h"
#include "kernels/parallel/scratch.h"
#include "kernels/parallel/tasks.h"

namespace ggml_openvino::kernels {
namespace {

/// Updates of an element of the state that repay waking a thread.
constexpr std::int64_t grain = 16384;

struct Token {
    const float* q;
    const float* k;
    const float* v;
    const float* decay;
    float beta;
};

/// Each row of the state decays, moves towards predicting its element of `v` from `k`, and answers `q`.
void advance(float* state, const Token& token, std::int64_t size, float* output) {
    const float scale = 1 / std::sqrt(static_cast<float>(size));
    for (std::int64_t j = 0; j < size; ++j) {
        float* row = state + j * size;
        float predicted = 0;
#pragma omp simd reduction(+ : predicted)
        for (std::int64_t i = 0; i < size; ++i) {
            row[i] *= token.decay[i];
            predicted += row[i] * token.k[i];
        }
        const float delta = (token.v[j] - predicted) * token.beta;
        float answer = 0;
#pragma omp simd reduction(+ : answer)
        for (std::int64_t i = 0; i < size; ++i) {
            row[i] += delta * token.k[i];
            answer += row[i] * token.q[i];
        }
        output[j] = answer * scale;
    }
}

void scan_head(const DeltaNet& net, std::int64_t head, std::int64_t sequence) {
    const auto [size, heads, tokens, sequences] = net.v.ne;
    const std::int64_t area = size * size;
    const std::int64_t outputs = size * heads * tokens * sequences;
    const std::int64_t snapshot = area * heads * sequences;
    const std::int64_t snapshots = (net.result.ne[0] * net.result.rows() - outputs) / snapshot;
    const auto slot = [&, shift = (sequence * heads + head) * area](std::int64_t age) {
        return floats(net.result.data) + outputs + (net.newest_first ? age : snapshots - 1 - age) * snapshot +
               shift;
    };
    const auto shared_row = [&](const View& view, std::int64_t t) {
        return floats(view.row(head % view.ne[1], t, sequence / (net.v.ne[3] / view.ne[3])));
    };

    // ggml leaves the snapshots from before this batch undefined.
    for (std::int64_t age = std::max<std::int64_t>(tokens, 1); age < snapshots; ++age) {
        std::fill_n(slot(age), area, 0.0F);
    }
    const std::int64_t share = net.state.ne[0] * net.state.rows() / sequences;
    float* state = slot(0);
    std::copy_n(floats(net.state.data) + sequence * share + head * area, area, state);

    const Scratch scratch(size * std::int64_t{sizeof(float)});
    const std::span decay(scratch.floats(), static_cast<std::size_t>(size));
    for (std::int64_t t = 0; t < tokens; ++t) {
        const float* gate = shared_row(net.gate, t);
        if (net.gate.ne[0] == 1) {
            std::ranges::fill(decay, std::exp(*gate));
        } else {
            std::transform(gate, gate + size, decay.begin(), [](float x) { return std::exp(x); });
        }
        const Token token{shared_row(net.q, t), shared_row(net.k, t), shared_row(net.v, t), decay.data(),
                          *shared_row(net.beta, t)};
        advance(state, token, size,
                floats(net.result.data) + ((sequence * tokens + t) * heads + head) * size);
        if (const std::int64_t age = tokens - 1 - t; age > 0 && age < snapshots) {
            std::copy_n(state, area, slot(age));
        }
    }
}

void check_operands(const DeltaNet& net) {
    const auto [size, heads, tokens, sequences] = net.v.ne;
    const auto check_shared = [&](std::string_view name, const View& view, std::int64_t width) {
        // Each of its sequences serves so many.
        const std::int64_t run =
            std::max<std::int64_t>(net.v.ne[3] / std::max<std::int64_t>(view.ne[3], 1), 1);
        check_rows(name, view, {width, 1, net.v.ne[2], (net.v.ne[3] - 1) / run + 1});
        check_rows("values", net.v, {1, 1, 0, view.ne[3]});
    };
    check_shared("queries", net.q, size);
    check_shared("keys", net.k, size);
    check_shared("gate", net.gate, net.gate.ne[0] == 1 ? 1 : size);
    check_shared("beta", net.beta, 1);
    check_packed("state", net.state, size * size * heads * sequences);
    check_packed("result", net.result, (tokens + size) * size * heads * sequences);
}

}  // namespace

void gated_delta_net(const Machine& machine, const DeltaNet& net) {
    if (net.result.empty()) {
        return;
    }
    check_operands(net);
    const std::int64_t heads = net.v.ne[1];
    const int threads = threads_for(machine, net.v.ne[0] * net.v.ne[0] * net.v.rows(), grain);
    run_tasks(machine, threads, heads * net.v.ne[3],
              [&](std::int64_t task) { scan_head(net, task % heads, task / heads); });
}

}  // namespace ggml_openvino::kernels
