// The ops of recurrent layers. Their state comes and goes as ordinary tensors.

#include <openvino/op/exp.hpp>
#include <openvino/op/softplus.hpp>
#include <openvino/op/sqrt.hpp>

#include <algorithm>
#include <limits>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"
#include "lower/scan.h"

namespace ggml_openvino::lower {
namespace {

using graph::Node;
using graph::size;
using graph::TensorId;
using Inputs = std::span<const Value>;

std::vector<Source> all_sources(const Node& node) {
    return {node.sources.begin(), std::ranges::find(node.sources, graph::absent)};
}

/// A causal convolution of each channel over time, as the sum of a few shifted copies.
void ssm_conv(Lowering& l, const Node& node) {
    const auto taps = static_cast<std::int32_t>(l.assumptions().fix(size(node.sources[1], 0)));
    const Value x = transposed(l.read(node.sources[0]));
    const std::vector<Value> weights =
        split(transposed(l.read(node.sources[1])), 2, static_cast<std::size_t>(taps));
    const auto term = [&](std::int32_t tap) {
        const std::int32_t end = tap + 1 < taps ? tap + 1 - taps : std::numeric_limits<std::int32_t>::max();
        return slice(x, 2, integers({tap}), integers({end})) * weights[static_cast<std::size_t>(tap)];
    };
    Value total = term(0);
    for (std::int32_t tap = 1; tap < taps; ++tap) {
        total = total + term(tap);
    }
    l.write(node.result, total);
}

/// A matrix times a row, as a column.
Value dot_rows(const Value& matrix, const Value& row) {
    return sum(matrix * row, 3);
}

Value outer(const Value& a, const Value& b) {
    return transposed(a) * b;
}

Value exp(const Value& x) {
    return make<ov::op::v0::Exp>(x);
}

/// Older hosts have no parameter for it, and give a state with room for each snapshot in a row of its own.
std::int32_t delta_net_snapshots(Lowering& l, const Node& node) {
    if (node.op.params[0] != 0) {
        return node.op.params[0];
    }
    graph::Assumptions& known = l.assumptions();
    const TensorId v = node.sources[2];
    const TensorId state = node.sources[5];
    if (known.fix(size(state, 0)) == known.fix(size(v, 0))) {
        return 1;  // Still older ones give just the matrices.
    }
    known.require(graph::Guard::same(size(state, 2), size(v, 3)));
    return static_cast<std::int32_t>(known.fix(size(state, 1)));
}

Recurrence::Step delta_net_step(const Value& state, Inputs inputs) {
    const auto& [q, k, v, decay, beta] = unpack<5>(inputs);
    const Value decayed = state * decay;
    const Value next = decayed + (transposed(v) - dot_rows(decayed, k)) * beta * k;
    return {next, transposed(dot_rows(next, q))};
}

/// Hosts that give the number of snapshots as parameter 0 also want the newest first.
void gated_delta_net(Lowering& l, const Node& node) {
    const bool newest_first = node.op.params[0] != 0;
    if (l.has_kernels()) {
        l.launch("delta_net", all_sources(node), {node.result}, {newest_first ? 1.0F : 0.0F});
        return;
    }
    const auto [q, k, v, gate, beta, state] = unpack<6>(node.sources);
    const auto shared = [&](TensorId x) {
        return stretched(l, l.sizes().broadcastable(l.read(x), x, v, {1}), 0, size(x, 3), size(v, 3));
    };
    const Value width = l.sizes().size(v, 0);
    const Value heads = l.sizes().size(v, 1);
    const Value sequences = l.sizes().size(v, 3);
    const std::int32_t snapshots = delta_net_snapshots(l, node);
    const Value start = newest_first || snapshots == 1 ? l.read(state) : gather(l.read(state), integer(0), 2);
    Scanned scanned = scan(l, {.tokens = size(v, 2),
                               .series = {shared(q), shared(k), l.read(v), exp(l.read(gate)), l.read(beta)},
                               .state = arranged(start, {sequences, heads, width, width}),
                               .snapshots = snapshots,
                               .body = delta_net_step});
    scanned.outputs = scanned.outputs / make<ov::op::v0::Sqrt>(to_real(width));
    if (!newest_first && snapshots > 1) {
        scanned.states = gather(scanned.states, integer(snapshots - 1) - count_to(integers({snapshots})), 0);
    }
    write_scanned(l, node.result, scanned);
}

Recurrence::Step ssm_step(const Value& state, Inputs inputs) {
    const auto& [x, interval, b, c, rate] = unpack<5>(inputs);
    const Value next = state * exp(interval * rate) + outer(x * interval, b);
    return {next, transposed(dot_rows(next, c))};
}

/// Mamba's selective scan. Each sequence starts from the state that `ids` names. Parameter 0 is the number of
/// snapshots, in hosts that take them.
void ssm_scan(Lowering& l, const Node& node) {
    if (l.has_kernels()) {
        l.launch("ssm", all_sources(node), {node.result});
        return;
    }
    const auto [states, x, dt, a, b, c, ids] = unpack<7>(node.sources);
    const auto by_head = [&](TensorId groups) {
        return stretched(l, l.read(groups), 2, size(groups, 1), size(x, 1));
    };
    const Value intervals = make<ov::op::v4::SoftPlus>(transpose(l.read(dt), {1, 2, 3, 0}));
    write_scanned(l, node.result,
                  scan(l, {.tokens = size(x, 2),
                           .series = {l.read(x), intervals, by_head(b), by_head(c)},
                           .constants = {transpose(l.read(a), {0, 2, 1, 3})},
                           .state = gather(l.read(states), flat(l.read(ids)), 0),
                           .snapshots = std::max(node.op.params[0], 1),
                           .body = ssm_step}));
}

/// The scans of the RWKV family, whose series hold the tokens of one sequence after another's.
Scanned scan_sequences(Lowering& l, std::initializer_list<TensorId> series, TensorId state,
                       Recurrence::Body body, std::vector<Value> constants = {}) {
    const TensorId first = *series.begin();
    const Value width = l.sizes().size(first, 0);
    const Value heads = l.sizes().size(first, 1);
    const Value sequences = l.sizes().size(state, 1);
    const Value tokens = l.sizes().size(first, 2) / maximum(sequences, integer(1));
    Recurrence recurrence{.tokens = size(first, 2),
                          .sequences = size(state, 1),
                          .series = {},
                          .constants = std::move(constants),
                          .state = arranged(l.read(state), {sequences, heads, width, width}),
                          .body = std::move(body)};
    for (const TensorId each : series) {
        recurrence.series.push_back(arranged(l.read(each), {sequences, tokens, heads, width}));
    }
    return scan(l, recurrence);
}

Recurrence::Step wkv6_step(const Value& state, Inputs inputs) {
    const auto& [k, v, r, decay, bonus] = unpack<5>(inputs);
    const Value news = outer(k, v);
    return {state * transposed(decay) + news, sum((state + news * bonus) * transposed(r), 2)};
}

void wkv6(Lowering& l, const Node& node) {
    const auto [k, v, r, bonus, decay, state] = unpack<6>(node.sources);
    if (l.has_kernels()) {
        l.launch("wkv6", {r, k, v, decay, state, bonus}, {node.result});
        return;
    }
    const Value one = integers({1});
    const Value columns = arranged(l.read(bonus), {one, l.sizes().size(k, 1), l.sizes().size(k, 0), one});
    write_scanned(l, node.result, scan_sequences(l, {k, v, r, decay}, state, wkv6_step, {columns}));
}

Recurrence::Step linear_attention_step(const Value& state, Inputs inputs) {
    const auto& [k, v, q, decay] = unpack<4>(inputs);
    const Value next = state * transposed(decay) + outer(k, v);
    return {next, sum(next * transposed(q), 2)};
}

void linear_attention(Lowering& l, const Node& node) {
    const auto [k, v, q, decay, state] = unpack<5>(node.sources);
    if (l.has_kernels()) {
        l.launch("linear_attention", {q, k, v, decay, state}, {node.result}, {node.op.real_param(0)});
        return;
    }
    const auto [outputs, states] = scan_sequences(l, {k, v, q, decay}, state, linear_attention_step);
    write_scanned(l, node.result, {outputs * real(node.op.real_param(0)), states});
}

Recurrence::Step wkv7_step(const Value& state, Inputs inputs) {
    const auto& [r, decay, k, v, a, b] = unpack<6>(inputs);
    const Value next = state * decay + outer(v, k) + dot_rows(state, a) * b;
    return {next, transposed(dot_rows(next, r))};
}

void wkv7(Lowering& l, const Node& node) {
    const auto [r, decay, k, v, a, b, state] = unpack<7>(node.sources);
    if (l.has_kernels()) {
        l.launch("wkv7", {r, k, v, decay, state, a, b}, {node.result});
        return;
    }
    write_scanned(l, node.result, scan_sequences(l, {r, decay, k, v, a, b}, state, wkv7_step));
}

bool counts_snapshots(const graph::Signature& signature) {
    return signature.op.params[0] >= 0;
}

using namespace types;

constexpr std::array table{
    Rule{.op = "SSM_CONV", .lower = ssm_conv, .sources = {f32, f32}},
    Rule{.op = "GATED_DELTA_NET",
         .lower = gated_delta_net,
         .sources = {f32, f32, f32, f32, f32, f32},
         .result = f32,
         .params = 1,
         .accepts = counts_snapshots},
    Rule{.op = "SSM_SCAN",
         .lower = ssm_scan,
         .sources = {f32, f32, f32, f32, f32, f32, i32},
         .result = f32,
         .params = 1,
         .accepts = counts_snapshots},
    Rule{.op = "RWKV_WKV6", .lower = wkv6, .sources = {f32, f32, f32, f32, f32, f32}, .result = f32},
    Rule{.op = "RWKV_WKV7", .lower = wkv7, .sources = {f32, f32, f32, f32, f32, f32, f32}, .result = f32},
    Rule{.op = "GATED_LINEAR_ATTN",
         .lower = linear_attention,
         .sources = {f32, f32, f32, f32, f32},
         .result = f32,
         .params = 1},
};

}  // namespace

std::span<const Rule> recurrent_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
