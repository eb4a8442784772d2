// Each head of each sequence is a task. It takes what it can of a prompt in chunks, and other tokens one by
// one.

#include "kernels/recurrent/ssm.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/error.h"
#include "kernels/operands.h"
#include "kernels/parallel/scratch.h"
#include "kernels/parallel/tasks.h"
#include "kernels/recurrent/chunked_scan.h"
#include "kernels/recurrent/decay.h"
#include "kernels/recurrent/new_state.h"
#include "kernels/rows/ids.h"

namespace ggml_openvino::kernels {
namespace {

/// Updates of an element of the state that repay waking a thread.
constexpr std::int64_t grain = 16384;

float softplus(float x) {
    return x > 20 ? x : std::log1p(std::exp(x));
}

/// Each row of the state decays, takes in `b` times its element of `x`, and answers `c`.
void plain_step(const SelectiveStep& step) {
    for (std::int64_t j = 0; j < step.rows; ++j) {
        const float* old = step.from + j * step.size;
        float* row = step.to + j * step.size;
        const float drive = step.x[j] * step.interval;
        float answer = 0;
#pragma omp simd reduction(+ : answer)
        for (std::int64_t i = 0; i < step.size; ++i) {
            row[i] = old[i] * step.decay[i] + step.b[i] * drive;
            answer += row[i] * step.c[i];
        }
        step.output[j] = answer;
    }
}

/// `decay` has room for a row of the state.
void scan_head(Isa isa, const StateSpace& space, const NewState& next, std::int64_t head,
               std::int64_t sequence, float* decay) {
    const auto [width, heads, tokens, sequences] = space.x.ne;
    const std::int64_t size = space.states.ne[0];
    const std::int64_t area = size * width;
    const std::int64_t snapshot = area * heads * sequences;
    const std::int64_t snapshots = next.size() / snapshot;
    float* const state = next.data() + (sequence * heads + head) * area;
    const float* start = floats(space.states.row(0, head, id_at(space.ids, sequence)));
    std::copy_n(start, tokens == 0 && start != state ? area : 0, state);

    // ggml leaves the snapshots from before this batch undefined.
    for (std::int64_t age = std::max<std::int64_t>(tokens, 1); age < snapshots; ++age) {
        std::fill_n(state + age * snapshot, area, 0.0F);
    }
    const std::int64_t group = head / (heads / space.b.ne[1]);
    const std::span rates(floats(space.rates.row(head)), static_cast<std::size_t>(space.rates.ne[0]));
    const auto token_at = [&](std::int64_t t) {
        const float interval = softplus(floats(space.intervals.row(t, sequence))[head]);
        return LinearAttention::Token{
            .q = floats(space.c.row(group, t, sequence)),
            .k = floats(space.b.row(group, t, sequence)),
            .v = floats(space.x.row(head, t, sequence)),
            .decay = std::exp(rates[0] * interval),
            .gain = interval,
            .output = floats(space.result.data) + ((sequence * tokens + t) * heads + head) * width};
    };
    // A chunk has one decay for each token, and leaves no snapshots.
    const std::int64_t chunked =
        scan_in_chunks(isa, {start, state, size, width, /*delta_rule=*/false, 1, std::cref(token_at)},
                       rates.size() != 1 ? 0 : tokens - (snapshots > 1 ? snapshots : 0));

    const Routines* vector = scan_routines(isa, size);
    const auto advance = vector != nullptr ? vector->selective_step : plain_step;
    for (std::int64_t t = chunked; t < tokens; ++t) {
        const LinearAttention::Token token = token_at(t);
        find_decay(vector, rates, token.gain, {decay, static_cast<std::size_t>(size)});
        advance({.from = t == 0 ? start : state,
                 .to = state,
                 .x = token.v,
                 .b = token.k,
                 .c = token.q,
                 .decay = decay,
                 .interval = token.gain,
                 .size = size,
                 .rows = width,
                 .output = token.output});
        if (const std::int64_t age = tokens - 1 - t; age > 0 && age < snapshots) {
            std::copy_n(state, area, state + age * snapshot);
        }
    }
}

void check_operands(const StateSpace& space) {
    const auto [width, heads, tokens, sequences] = space.x.ne;
    const std::int64_t size = space.states.ne[0];
    const std::int64_t groups = std::max<std::int64_t>(space.b.ne[1], 1);
    check_packed("states", space.states, 0);
    check_rows("states", space.states, {1, width, heads, 1});
    check_rows("input", space.x, {1, groups, 0, 1});
    check_rows("intervals", space.intervals, {heads, tokens, sequences, 1});
    check_rows("rates", space.rates, {space.rates.ne[0] == 1 ? 1 : size, heads, 1, 1});
    for (const View* grouped : {&space.b, &space.c}) {
        check_rows("B and C", *grouped, {size, (heads - 1) / (heads / groups) + 1, tokens, sequences});
    }
    check_packed("result", space.result, (tokens + size) * width * heads * sequences);
    if (space.ids.ne[0] < sequences) {
        throw Error("a scan of {} sequences is given {} states to start from", sequences, space.ids.ne[0]);
    }
    check_ids(space.ids, space.states.ne[3], IdKind::state);
}

}  // namespace

void ssm_scan(const Machine& machine, const StateSpace& space) {
    if (space.result.empty()) {
        return;
    }
    check_operands(space);
    const std::int64_t size = space.states.ne[0];
    const std::int64_t heads = space.x.ne[1];
    const int threads = threads_for(machine, size * space.x.ne[0] * space.x.rows(), grain);
    const NewState next(space.result, space.x.ne[0] * space.x.rows(), space.next);
    run_ranges(machine, threads, heads * space.x.ne[3], [&](std::int64_t begin, std::int64_t end) {
        const Scratch decay(size * std::int64_t{sizeof(float)});
        for (std::int64_t i = begin; i < end; ++i) {
            scan_head(machine.isa, space, next, i % heads, i / heads, decay.floats());
        }
    });
    next.store(machine);
}

}  // namespace ggml_openvino::kernels
