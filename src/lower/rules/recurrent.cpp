// The ops of recurrent layers. Their state comes and goes as ordinary tensors.

#include <openvino/op/exp.hpp>
#include <openvino/op/floor_mod.hpp>
#include <openvino/op/softplus.hpp>
#include <openvino/op/sqrt.hpp>

#include <algorithm>
#include <cstdlib>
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

/// A causal convolution of each channel over time, as the sum of a few shifted copies.
void ssm_conv(Lowering& l, const Node& node) {
    const auto taps = static_cast<std::int32_t>(l.assumptions().fix(size(node.sources[1], 0)));
    const Value x = transposed(l.read(node.sources[0]));
    const std::vector<Value> weights =
        split(transposed(l.sizes().exact(l.read(node.sources[1]), node.sources[1], 0)), 2,
              static_cast<std::size_t>(taps));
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

/// The tensor with no padding but for its tokens, which most operands have along axis 2.
Value series(Lowering& l, TensorId tensor, int token_axis = 2) {
    return read_exactly(l, tensor, token_axis);
}

enum class Sharing : std::uint8_t { in_turns, among_neighbours };

/// `x` with an element for each of `to` along an axis that has `from`, unless broadcasting does that.
Value shared(Lowering& l, const Value& x, graph::Number from, graph::Number to, Sharing sharing) {
    if (l.assumptions().assume(graph::Guard::broadcasts(from, to))) {
        return x;
    }
    const Value few = maximum(exact_size(l, from), integer(1));
    const Value many = exact_size(l, to);
    return gather(x,
                  sharing == Sharing::in_turns ? make<ov::op::v1::FloorMod>(count_to(many), few)
                                               : count_to(many) / maximum(many / few, integer(1)),
                  reversed(from.field));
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

Recurrence::Step delta_net_step(const Value& state, Inputs inputs) {
    const auto& [q, k, v, decay, beta] = unpack<5>(inputs);
    const Value decayed = state * decay;
    const Value next = decayed + (transposed(v) - dot_rows(decayed, k)) * beta * k;
    return {next, transposed(dot_rows(next, q))};
}

/// Parameter 0 is the number of snapshots. If it is negative, the state has a row for each, and the result
/// has the oldest first.
void gated_delta_net(Lowering& l, const Node& node) {
    const bool newest_first = node.op.params[0] > 0;
    const auto [q, k, v, gate, beta, state] = unpack<6>(node.sources);
    const auto like_v = [&](TensorId x) {
        const Value by_head = shared(l, series(l, x), size(x, 1), size(v, 1), Sharing::in_turns);
        return shared(l, by_head, size(x, 3), size(v, 3), Sharing::among_neighbours);
    };
    const Value width = exact_size(l, size(v, 0));
    const Value heads = exact_size(l, size(v, 1));
    const Value sequences = exact_size(l, size(v, 3));
    const std::int32_t snapshots = std::abs(node.op.params[0]);
    const Value given = read_exactly(l, state);
    const Value start = newest_first || snapshots == 1 ? given : gather(given, integer(0), 2);
    Scanned scanned =
        scan(l, {.tokens = size(v, 2),
                 .series = {like_v(q), like_v(k), series(l, v), exp(series(l, gate)), series(l, beta)},
                 .state = arranged(start, {sequences, heads, width, width}),
                 .snapshots = snapshots,
                 .body = delta_net_step});
    scanned.outputs = scanned.outputs / make<ov::op::v0::Sqrt>(to_f32(width));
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
/// snapshots.
void ssm_scan(Lowering& l, const Node& node) {
    const auto [states, x, dt, a, b, c, ids] = unpack<7>(node.sources);
    const auto by_head = [&](TensorId groups) {
        return shared(l, series(l, groups), size(groups, 1), size(x, 1), Sharing::among_neighbours);
    };
    const Value intervals = make<ov::op::v4::SoftPlus>(transpose(series(l, dt, 1), {1, 2, 3, 0}));
    const Value starts =
        l.sizes().exact(l.read_ids(node, 6, size(states, 3), formats::IdKind::state), ids, 0);
    write_scanned(l, node.result,
                  scan(l, {.tokens = size(x, 2),
                           .series = {series(l, x), intervals, by_head(b), by_head(c)},
                           .constants = {swap_middle(read_exactly(l, a))},
                           .state = gather(read_exactly(l, states, 3), flat(starts), 0),
                           .snapshots = node.op.params[0],
                           .body = ssm_step}));
}

/// The scans of the RWKV family, whose series hold the tokens of one sequence after another's.
Scanned scan_sequences(Lowering& l, std::initializer_list<TensorId> tensors, TensorId state,
                       Recurrence::Body body, std::vector<Value> constants = {}) {
    const TensorId first = *tensors.begin();
    const Value width = exact_size(l, size(first, 0));
    const Value heads = exact_size(l, size(first, 1));
    Recurrence recurrence{
        .tokens = size(first, 2),
        .sequences = size(state, 1),
        .series = {},
        .constants = std::move(constants),
        .state = arranged(read_exactly(l, state), {exact_size(l, size(state, 1)), heads, width, width}),
        .body = std::move(body)};
    for (const TensorId each : tensors) {
        recurrence.series.push_back(series(l, each));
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
    const Value one = integers({1});
    const Value columns =
        arranged(read_exactly(l, bonus), {one, exact_size(l, size(k, 1)), exact_size(l, size(k, 0)), one});
    write_scanned(l, node.result, scan_sequences(l, {k, v, r, decay}, state, wkv6_step, {columns}));
}

Recurrence::Step linear_attention_step(const Value& state, Inputs inputs) {
    const auto& [k, v, q, decay] = unpack<4>(inputs);
    const Value next = state * transposed(decay) + outer(k, v);
    return {next, sum(next * transposed(q), 2)};
}

void linear_attention(Lowering& l, const Node& node) {
    const auto [k, v, q, decay, state] = unpack<5>(node.sources);
    Scanned scanned = scan_sequences(l, {k, v, q, decay}, state, linear_attention_step);
    scanned.outputs = scanned.outputs * scalar(node.op.f32_param(0));
    write_scanned(l, node.result, scanned);
}

Recurrence::Step wkv7_step(const Value& state, Inputs inputs) {
    const auto& [r, decay, k, v, a, b] = unpack<6>(inputs);
    const Value next = state * decay + outer(v, k) + dot_rows(state, a) * b;
    return {next, transposed(dot_rows(next, r))};
}

void wkv7(Lowering& l, const Node& node) {
    const auto [r, decay, k, v, a, b, state] = unpack<7>(node.sources);
    write_scanned(l, node.result, scan_sequences(l, {r, decay, k, v, a, b}, state, wkv7_step));
}

bool counts_snapshots(const graph::Signature& signature) {
    return signature.op.params[0] > 0;
}

bool has_snapshots(const graph::Signature& signature) {
    return signature.op.params[0] != 0;
}

constexpr Elements small = uniform(-0.3F, 0.3F);
constexpr Elements decays = uniform(0.5F, 1);
constexpr Elements log_decays = uniform(-1, 0);

void ssm_conv_shapes(Shapes& s) {
    const graph::Index x = s.source(0, {any(6), any(16), any(2)});
    const std::int64_t taps = s.source(1, {at_least(1, 4), x[1]})[0];
    s.result({x[1], x[0] - taps + 1, x[2]});
}

/// An example has a token for each snapshot, as ggml defines no others, or else a few.
Size tokens_for(std::int64_t snapshots) {
    return any(snapshots > 1 ? snapshots : 3);
}

void delta_net_shapes(Shapes& s) {
    const bool in_rows = s.param(0) < 0;
    const std::int64_t snapshots = std::abs(s.param(0, std::clamp<std::int64_t>(s.param(0), -3, 3)));
    const auto [width, heads, tokens, sequences] =
        s.source(2, {any(16), any(4), tokens_for(snapshots), any(2)});
    for (const std::size_t key_or_query : {0, 1}) {
        s.source(key_or_query, {width, divisor_of(heads, 2), tokens, divisor_of(sequences, 2)}, small);
    }
    s.source(3, {one_or(width, s.actual(3)[0] == 1), heads, tokens, sequences}, log_decays);
    s.source(4, {1, heads, tokens, sequences}, decays);
    s.source(5, in_rows ? Shape(width * width * heads, snapshots, sequences)
                        : Shape(width, width, heads, sequences));
    s.result({width * heads, (tokens + snapshots * width) * sequences});
}

void ssm_scan_shapes(Shapes& s) {
    const std::int64_t snapshots = s.param(0, std::min<std::int64_t>(s.param(0), 3));
    const bool has_one_rate = s.actual(3)[0] == 1;
    const auto [length, width, heads, states] = s.source(0, any_shape({16, has_one_rate ? 4 : 1, 4, 3}));
    const graph::Index x = s.source(1, {width, heads, tokens_for(snapshots), any(2)});
    s.source(2, {heads, x[2], x[3]});
    s.source(3, {one_or(length, has_one_rate), heads}, log_decays);
    s.source(5, s.source(4, {length, divisor_of(heads, 2), x[2], x[3]}));
    s.source(6, {x[3]}, ids_below(states, formats::IdKind::state));
    s.result({elements_of(x) + snapshots * length * width * heads * x[3]});
}

/// For the RWKV family. Every source before the state has a row for each head of each token, but for any
/// bonus.
template <std::size_t decay, std::size_t state, std::size_t bonus = graph::max_sources>
void wkv_shapes(Shapes& s) {
    const graph::Index first = s.source(0, {any(64), any(2), any(6)}, small);
    const auto [width, heads, tokens, one] = first;
    for (std::size_t i = 1; i < state; ++i) {
        if (i == bonus) {
            s.require(elements_of(s.source(i, any_shape({width, heads, 1, 1}))) == width * heads);
        } else {
            s.source(i, first, i == decay ? decays : small);
        }
    }
    const std::int64_t sequences = s.source(state, {width * width * heads, divisor_of(tokens, 2)})[1];
    s.result({width * heads, tokens + width * sequences});
}

using namespace types;

constexpr Rule scan_rule(std::string_view op, decltype(Rule::lower) lower, decltype(Rule::sources) sources,
                         decltype(Rule::shapes) shapes, std::size_t params = 0,
                         decltype(Rule::accepts) accepts = nullptr) {
    return {op, lower, sources, f32, params, accepts, shapes, Padded::all, /*never_empty=*/{true, true}};
}

constexpr std::array table{
    // llama.cpp widens an f16 filter before it is used, but asks about the op with it as it is stored.
    Rule{.op = "SSM_CONV",
         .lower = ssm_conv,
         .sources = {f32, floating},
         .shapes = ssm_conv_shapes,
         .padded = Padded::all},
    scan_rule("GATED_DELTA_NET", gated_delta_net, {f32, f32, f32, f32, f32, f32}, delta_net_shapes, 1,
              has_snapshots),
    scan_rule("SSM_SCAN", ssm_scan, {f32, f32, f32, f32, f32, f32, i32}, ssm_scan_shapes, 1,
              counts_snapshots),
    scan_rule("RWKV_WKV6", wkv6, {f32, f32, f32, f32, f32, f32}, wkv_shapes<4, 5, 3>),
    scan_rule("RWKV_WKV7", wkv7, {f32, f32, f32, f32, f32, f32, f32}, wkv_shapes<1, 6>),
    scan_rule("GATED_LINEAR_ATTN", linear_attention, {f32, f32, f32, f32, f32}, wkv_shapes<3, 4>, 1),
};

}  // namespace

std::span<const Rule> recurrent_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
