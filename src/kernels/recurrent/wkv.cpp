// The three scans share their walk over heads and tokens, and differ in how a token updates the state.

#include "kernels/recurrent/wkv.h"

#include <algorithm>
#include <initializer_list>

#include "kernels/operands.h"
#include "kernels/parallel/scratch.h"
#include "kernels/parallel/tasks.h"
#include "kernels/recurrent/decay.h"
#include "kernels/recurrent/new_state.h"
#include "kernels/simd/vectorized.h"

namespace ggml_openvino::kernels {
namespace {

/// Updates of an element of the state that repay waking a thread.
constexpr std::int64_t grain = 16384;

/// One token in one head.
struct Turn {
    std::int64_t size;
    std::int64_t head;
    std::int64_t token;
    float* state;
    float* output;

    [[nodiscard]] const float* of(const View& series) const { return floats(series.row(head, token)); }
};

void check_series(const Wkv& wkv, std::initializer_list<const View*> all) {
    for (const View* series : all) {
        check_rows("series", *series, {wkv.k.ne[0], wkv.k.ne[1], wkv.k.ne[2], 1});
    }
}

template <typename Advance>
void scan(const Machine& machine, const Wkv& wkv, const Advance& advance) {
    if (wkv.state.empty()) {
        return;
    }
    const std::int64_t size = wkv.k.ne[0];
    const std::int64_t heads = wkv.k.ne[1];
    const std::int64_t sequences = wkv.state.ne[1];
    const std::int64_t tokens = wkv.k.ne[2] / sequences;
    const std::int64_t area = size * size;
    check_series(wkv, {&wkv.q, &wkv.k, &wkv.v, &wkv.decay});
    check_packed("state", wkv.state, area * heads * sequences);
    check_packed("result", wkv.result, size * wkv.k.rows() + area * heads * sequences);
    float* const outputs = floats(wkv.result.data);
    const int threads = threads_for(machine, area * wkv.k.rows(), grain);
    const NewState next(wkv.result, size * wkv.k.rows(), wkv.next);
    run_tasks(machine, threads, heads * sequences, [&](std::int64_t task) {
        const std::int64_t head = task % heads;
        const std::int64_t first = task / heads * tokens;
        const float* start = floats(wkv.state.data) + task * area;
        float* state = next.data() + task * area;
        std::copy_n(start, start != state ? area : 0, state);
        for (std::int64_t token = first; token < first + tokens; ++token) {
            vectorized(machine.isa, [&] {
                advance(Turn{size, head, token, state, outputs + (token * heads + head) * size});
            });
        }
    });
    next.store(machine);
}

/// What a row of the state, and what the token adds to it, each count for in the output.
struct Shares {
    float past;
    float news;
};

/// For a state with a row for each channel of the key.
template <typename SharesOf>
void advance_by_key(const Wkv& wkv, const Turn& turn, const SharesOf& shares_of) {
    const float* v = turn.of(wkv.v);
    std::fill_n(turn.output, turn.size, 0.0F);
    for (std::int64_t i = 0; i < turn.size; ++i) {
        const Shares shares = shares_of(i);
        const float k = turn.of(wkv.k)[i];
        const float decay = turn.of(wkv.decay)[i];
        float* row = turn.state + i * turn.size;
#pragma omp simd
        for (std::int64_t j = 0; j < turn.size; ++j) {
            const float news = k * v[j];
            turn.output[j] += row[j] * shares.past + news * shares.news;
            row[j] = row[j] * decay + news;
        }
    }
}

}  // namespace

void rwkv_wkv6(const Machine& machine, const Wkv& wkv, const View& bonus) {
    check_packed("bonus", bonus, wkv.k.ne[0] * wkv.k.ne[1]);
    scan(machine, wkv, [&](const Turn& turn) {
        const float* q = turn.of(wkv.q);
        const float* own = floats(bonus.data) + turn.head * turn.size;
        advance_by_key(wkv, turn, [&](std::int64_t i) { return Shares{q[i], q[i] * own[i]}; });
    });
}

void gated_linear_attention(const Machine& machine, const Wkv& wkv, float scale) {
    scan(machine, wkv, [&](const Turn& turn) {
        const float* q = turn.of(wkv.q);
        const float* decay = turn.of(wkv.decay);
        advance_by_key(wkv, turn,
                       [&](std::int64_t i) { return Shares{q[i] * scale * decay[i], q[i] * scale}; });
    });
}

/// Here the state has a row for each channel of the value.
void rwkv_wkv7(const Machine& machine, const Wkv& wkv, const View& a, const View& b) {
    check_series(wkv, {&a, &b});
    scan(machine, wkv, [&](const Turn& turn) {
        const float* q = turn.of(wkv.q);
        const float* k = turn.of(wkv.k);
        const float* decay = turn.of(wkv.decay);
        const float* probe = turn.of(a);
        const float* along = turn.of(b);
        if (const Routines* vector = scan_routines(machine.isa, turn.size)) {
            const Scratch scratch(2 * turn.size * std::int64_t{sizeof(float)});
            vector->delta_step({turn.state, turn.state, q, k, turn.of(wkv.v), decay, 1, 1, turn.size,
                                turn.output, probe, along},
                               scratch.floats());
            return;
        }
        for (std::int64_t i = 0; i < turn.size; ++i) {
            float* row = turn.state + i * turn.size;
            float found = 0;
#pragma omp simd reduction(+ : found)
            for (std::int64_t j = 0; j < turn.size; ++j) {
                found += row[j] * probe[j];
            }
            const float v = turn.of(wkv.v)[i];
            float answer = 0;
#pragma omp simd reduction(+ : answer)
            for (std::int64_t j = 0; j < turn.size; ++j) {
                row[j] = row[j] * decay[j] + v * k[j] + found * along[j];
                answer += row[j] * q[j];
            }
            turn.output[i] = answer;
        }
    });
}

}  // namespace ggml_openvino::kernels
