// The gated delta net's kernel.

#include "kernels/recurrent/delta_net.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tensor.h"

namespace ggml_openvino::kernels {
namespace {

struct Problem {
    std::int64_t size = 19;
    std::int64_t heads = 4;
    std::int64_t tokens = 5;
    std::int64_t sequences = 2;
    std::int64_t key_heads = heads;
    std::int64_t key_sequences = sequences;
    bool gate_per_channel = false;
    std::int64_t snapshots = 1;
    std::int64_t spare_state = 0;  ///< Unused floats at the end of each sequence's share.
    float least_gate = -1;
    Layout layout{};
};

/// Random values from `low` to `high`.
Tensor spread(float low, float high, Shape shape, Layout layout, std::int64_t seed) {
    std::vector<float> values = Tensor::random(Format::f32, shape, {.gap = seed}).values();
    for (float& value : values) {
        value = low + (value + 2) / 4 * (high - low);
    }
    return Tensor::of(Format::f32, shape, values, layout);
}

/// Keys are shorter than 1 and gates negative, as in a model, or the state would grow without bound.
struct Operands {
    Problem p;
    Shape keys{p.size, p.key_heads, p.tokens, p.key_sequences};
    float key_limit = 1 / std::sqrt(static_cast<float>(p.size));
    Tensor q = spread(-2, 2, keys, p.layout, 0);
    Tensor k = spread(-key_limit, key_limit, keys, p.layout, 1);
    Tensor v = spread(-2, 2, {p.size, p.heads, p.tokens, p.sequences}, p.layout, 2);
    Tensor gate = spread(p.least_gate, 0, {p.gate_per_channel ? p.size : 1, p.heads, p.tokens, p.sequences},
                         p.layout, 3);
    Tensor beta = spread(0, 1, {1, p.heads, p.tokens, p.sequences}, p.layout, 4);
    Tensor state = spread(-1, 1, {p.size * p.size * p.heads + p.spare_state, p.sequences, 1, 1}, {}, 5);
};

double at(const Tensor& tensor, std::int64_t i0, std::int64_t i1, std::int64_t i2 = 0, std::int64_t i3 = 0) {
    float value = 0;
    std::memcpy(&value, tensor.row(i1, i2, i3) + i0 * tensor.nb[0], sizeof value);
    return value;
}

/// Takes one head's `state` past token `t`, and writes its output.
void plain_step(const Operands& in, std::int64_t head, std::int64_t t, std::int64_t sequence,
                std::vector<double>& state, float* output) {
    const Problem& p = in.p;
    const auto shared = [&](const Tensor& tensor, std::int64_t i) {
        return at(tensor, i, head % p.key_heads, t, sequence * p.key_sequences / p.sequences);
    };
    for (std::int64_t j = 0; j < p.size; ++j) {
        double error = at(in.v, j, head, t, sequence);
        for (std::int64_t i = 0; i < p.size; ++i) {
            state[j * p.size + i] *= std::exp(at(in.gate, p.gate_per_channel ? i : 0, head, t, sequence));
            error -= state[j * p.size + i] * shared(in.k, i);
        }
        double sum = 0;
        for (std::int64_t i = 0; i < p.size; ++i) {
            state[j * p.size + i] += at(in.beta, 0, head, t, sequence) * error * shared(in.k, i);
            sum += state[j * p.size + i] * shared(in.q, i);
        }
        output[j] = static_cast<float>(sum / std::sqrt(p.size));
    }
}

Tensor plain_scan(const Operands& in, bool newest_first) {
    const Problem& p = in.p;
    const std::int64_t area = p.size * p.size;
    std::vector<float> values(p.size * p.heads * p.tokens * p.sequences);
    // The states after each token. Snapshots from before the first are 0.
    std::vector history(p.snapshots + p.tokens, std::vector<float>(area * p.heads * p.sequences));
    for (std::int64_t sequence = 0; sequence < p.sequences; ++sequence) {
        for (std::int64_t head = 0; head < p.heads; ++head) {
            std::vector<double> state(area);
            for (std::int64_t i = 0; i < area; ++i) {
                state[i] = at(in.state, head * area + i, sequence);
            }
            for (std::int64_t t = 0; t < p.tokens; ++t) {
                plain_step(in, head, t, sequence, state,
                           &values[((sequence * p.tokens + t) * p.heads + head) * p.size]);
                std::ranges::copy(state, &history[p.snapshots + t][(sequence * p.heads + head) * area]);
            }
        }
    }
    for (std::int64_t i = 0; i < p.snapshots; ++i) {
        const std::vector<float>& snapshot = history[p.tokens + (newest_first ? p.snapshots - 1 - i : i)];
        values.insert(values.end(), snapshot.begin(), snapshot.end());
    }
    const std::int64_t width = p.size * p.heads;
    return Tensor::of(Format::f32, {width, std::ssize(values) / width, 1, 1}, values);
}

void scan_into(const Machine& machine, const Operands& in, bool newest_first, const View& result) {
    gated_delta_net(machine, {in.q.view(), in.k.view(), in.v.view(), in.gate.view(), in.beta.view(),
                              in.state.view(), newest_first, result});
}

void expect_plain(const Problem& problem, const std::vector<int>& threads = {1}) {
    const Operands in{problem};
    for (const bool newest_first : {true, false}) {
        const Tensor expected = plain_scan(in, newest_first);
        for (const Machine& machine : all_machines(threads)) {
            const Tensor result(Format::f32, expected.ne);
            scan_into(machine, in, newest_first, result);
            EXPECT_TRUE(agrees(result, expected))
                << describe(machine) << ", size " << problem.size << ", " << problem.tokens << " tokens, "
                << problem.snapshots << " snapshots, " << (newest_first ? "newest" : "oldest") << " first";
        }
    }
}

TEST(DeltaNet, TakesAnySizeWithEitherGate) {
    for (const std::int64_t size : {1, 3, 16, 33, 128}) {
        expect_plain({.size = size, .heads = 2, .tokens = 3});
        expect_plain({.size = size, .heads = 2, .tokens = 3, .gate_per_channel = true});
    }
}

TEST(DeltaNet, SharesKeysAmongHeadsAndSequences) {
    expect_plain({.heads = 6, .key_heads = 2});
    expect_plain({.sequences = 6, .key_heads = 1, .key_sequences = 2});
}

TEST(DeltaNet, TakesStridedRowsAndASpaciousState) {
    expect_plain({.layout = padded});
    expect_plain({.gate_per_channel = true, .spare_state = 23, .layout = interleaved});
}

TEST(DeltaNet, KeepsSnapshotsOfTheLastTokens) {
    for (const std::int64_t tokens : {1, 2, 3, 4, 40}) {
        expect_plain({.tokens = tokens, .snapshots = 3});
        expect_plain({.size = 32, .tokens = tokens, .snapshots = 3, .layout = padded});
    }
}

TEST(DeltaNet, TakesPromptsInChunks) {
    for (const std::int64_t tokens : {31, 32, 33, 48, 50, 150}) {
        expect_plain({.tokens = tokens, .key_heads = 2, .layout = padded});
        expect_plain({.size = 128, .heads = 1, .tokens = tokens, .sequences = 1, .snapshots = 2});
    }
    expect_plain({.tokens = 40, .gate_per_channel = true});
}

TEST(DeltaNet, TakesDecaysThatUnderflowWithinAChunk) {
    expect_plain({.tokens = 64, .least_gate = -200});
}

TEST(DeltaNet, IsRightOnAnyNumberOfThreads) {
    expect_plain({.heads = 23, .sequences = 3, .snapshots = 2}, {1, 2, 3, 7, 16, 64});
}

TEST(DeltaNet, KeepsTheStateWithoutTokens) {
    const Operands in{{.tokens = 0}};
    const Tensor result(Format::f32, in.state.ne);
    scan_into(machine_of(Isa::reference, 4), in, true, result);
    EXPECT_EQ(result.values(), in.state.values());
}

TEST(DeltaNet, TakesEmptyViews) {
    EXPECT_NO_THROW(gated_delta_net(machine_of(Isa::reference, 4), {}));
}

}  // namespace
}  // namespace ggml_openvino::kernels
