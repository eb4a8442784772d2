// Each head of each sequence is a task. It takes what it can of a prompt in chunks, and other tokens one by
// one.

#include "kernels/recurrent/delta_net.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>

#include "kernels/operands.h"
#include "kernels/parallel/scratch.h"
#include "kernels/parallel/tasks.h"
#include "kernels/recurrent/chunked_scan.h"
#include "kernels/recurrent/decay.h"
#include "kernels/recurrent/new_state.h"

namespace ggml_openvino::kernels {
namespace {

/// Updates of an element of the state that repay waking a thread.
constexpr std::int64_t grain = 16384;

/// Each row of the state decays, moves towards predicting its element of `v` from `k`, and answers `q`.
void plain_step(const DeltaStep& step, float* /*scratch*/) {
    for (std::int64_t j = 0; j < step.size; ++j) {
        const float* old = step.from + j * step.size;
        float* row = step.to + j * step.size;
        float predicted = 0;
#pragma omp simd reduction(+ : predicted)
        for (std::int64_t i = 0; i < step.size; ++i) {
            row[i] = old[i] * step.decay[i];
            predicted += row[i] * step.k[i];
        }
        const float delta = (step.v[j] - predicted) * step.beta;
        float answer = 0;
#pragma omp simd reduction(+ : answer)
        for (std::int64_t i = 0; i < step.size; ++i) {
            row[i] += delta * step.k[i];
            answer += row[i] * step.q[i];
        }
        step.output[j] = answer * step.scale;
    }
}

void scan_head(Isa isa, const DeltaNet& net, const NewState& next, std::int64_t head, std::int64_t sequence) {
    const auto [size, heads, tokens, sequences] = net.v.ne;
    const std::int64_t area = size * size;
    const std::int64_t snapshot = area * heads * sequences;
    const std::int64_t snapshots = next.size() / snapshot;
    const auto slot = [&, shift = (sequence * heads + head) * area](std::int64_t age) {
        return next.data() + (net.newest_first ? age : snapshots - 1 - age) * snapshot + shift;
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
    const float* start = floats(net.state.data) + sequence * share + head * area;
    std::copy_n(start, tokens == 0 && start != state ? area : 0, state);

    const float scale = 1 / std::sqrt(static_cast<float>(size));
    const auto token_at = [&](std::int64_t t) {
        return LinearAttention::Token{
            .q = shared_row(net.q, t),
            .k = shared_row(net.k, t),
            .v = shared_row(net.v, t),
            .decay = std::exp(*shared_row(net.gate, t)),
            .gain = *shared_row(net.beta, t),
            .output = floats(net.result.data) + ((sequence * tokens + t) * heads + head) * size};
    };
    // A chunk has one decay for each token, and leaves no snapshots.
    const std::int64_t chunked =
        scan_in_chunks(isa, {start, state, size, size, /*delta_rule=*/true, scale, std::cref(token_at)},
                       net.gate.ne[0] != 1 ? 0 : tokens - (snapshots > 1 ? snapshots : 0));

    const Routines* vector = scan_routines(isa, size);
    const auto advance = vector != nullptr ? vector->delta_step : plain_step;
    const Scratch scratch(3 * size * std::int64_t{sizeof(float)});
    const std::span decay(scratch.floats(), static_cast<std::size_t>(size));
    for (std::int64_t t = chunked; t < tokens; ++t) {
        const LinearAttention::Token token = token_at(t);
        find_decay(vector, {shared_row(net.gate, t), static_cast<std::size_t>(net.gate.ne[0])}, 1, decay);
        advance({.from = t == 0 ? start : state,
                 .to = state,
                 .q = token.q,
                 .k = token.k,
                 .v = token.v,
                 .decay = decay.data(),
                 .beta = token.gain,
                 .scale = scale,
                 .size = size,
                 .output = token.output},
                scratch.floats() + size);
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
    const NewState next(net.result, net.v.ne[0] * net.v.rows(), net.next);
    run_tasks(machine, threads, heads * net.v.ne[3],
              [&](std::int64_t task) { scan_head(machine.isa, net, next, task % heads, task / heads); });
    next.store(machine);
}

}  // namespace ggml_openvino::kernels
