// Functions of one element, and the gated linear units built on them.

#include <openvino/op/abs.hpp>
#include <openvino/op/ceiling.hpp>
#include <openvino/op/cos.hpp>
#include <openvino/op/elu.hpp>
#include <openvino/op/exp.hpp>
#include <openvino/op/floor.hpp>
#include <openvino/op/gelu.hpp>
#include <openvino/op/hsigmoid.hpp>
#include <openvino/op/hswish.hpp>
#include <openvino/op/log.hpp>
#include <openvino/op/negative.hpp>
#include <openvino/op/relu.hpp>
#include <openvino/op/round.hpp>
#include <openvino/op/sigmoid.hpp>
#include <openvino/op/sign.hpp>
#include <openvino/op/sin.hpp>
#include <openvino/op/softplus.hpp>
#include <openvino/op/sqrt.hpp>
#include <openvino/op/swish.hpp>
#include <openvino/op/tanh.hpp>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;
using graph::Node;
using Function = Value (*)(const Value&);

template <typename Op>
Value apply(const Value& x) {
    return make<Op>(x);
}

Value square(const Value& x) {
    return x * x;
}

/// OpenVINO 2026.5's Exp overflows a little before f32 does.
Value exponential(const Value& x) {
    return square(make<v0::Exp>(x * scalar(0.5F)));
}

Value exponential_minus_one(const Value& x) {
    return exponential(x) - scalar(1);
}

Value rounded(const Value& x) {
    return make<v5::Round>(x, v5::Round::RoundMode::HALF_AWAY_FROM_ZERO);
}

Value truncated(const Value& x) {
    return make<v0::Sign>(x) * make<v0::Floor>(make<v0::Abs>(x));
}

Value step(const Value& x) {
    return make<v0::Relu>(make<v0::Sign>(x));
}

Value elu(const Value& x) {
    return make<v0::Elu>(x, 1.0);
}

Value gelu(const Value& x) {
    return make<v7::Gelu>(x, GeluApproximationMode::TANH);
}

Value gelu_erf(const Value& x) {
    return make<v7::Gelu>(x, GeluApproximationMode::ERF);
}

Value gelu_quick(const Value& x) {
    return make<v4::Swish>(x, scalar(1.702F));
}

template <Function function>
void unary(Lowering& l, const Node& node) {
    l.write(node.result, function(l.read(node.sources[0])));
}

void leaky_relu(Lowering& l, const Node& node) {
    const Value x = l.read(node.sources[0]);
    l.write(node.result, maximum(x, scalar(0)) + minimum(x, scalar(0)) * scalar(node.op.f32_param(0)));
}

/// Parameters 1 to 4: the gains below and above 0, the slope, and a ceiling on the exponent.
void xielu(Lowering& l, const Node& node) {
    const auto parameter = [&](std::size_t index) { return scalar(node.op.f32_param(index)); };
    const Value x = l.read(node.sources[0]);
    const Value below = (exponential_minus_one(minimum(x, parameter(4))) - x) * parameter(1);
    l.write(node.result, select(less(scalar(0), x), x * x * parameter(2), below) + x * parameter(3));
}

struct Halves {
    Value gate;
    Value linear;
};

/// Either two sources, or the two halves of one's rows, which parameter 1 swaps.
Halves halves(Lowering& l, const Node& node) {
    const Value x = l.read(node.sources[0]);
    if (node.sources[1] != graph::absent) {
        return {x, l.read(node.sources[1])};
    }
    const Value half = l.sizes().size(node.result, 0);
    const Value first = slice(x, 3, integers({0}), half);
    const Value second = slice(x, 3, half, half + half);
    return node.op.params[1] == 0 ? Halves{first, second} : Halves{second, first};
}

template <Function function>
void gated(Lowering& l, const Node& node) {
    const auto [gate, linear] = halves(l, node);
    l.write(node.result, function(gate) * linear);
}

Value limited(const Value& x, float limit) {
    return minimum(maximum(x, scalar(-limit)), scalar(limit));
}

void swiglu_clamp(Lowering& l, const Node& node) {
    const auto [gate, linear] = halves(l, node);
    const float limit = node.op.f32_param(3);
    l.write(node.result, make<v4::Swish>(minimum(gate, scalar(limit))) * limited(linear, limit));
}

void swiglu_oai(Lowering& l, const Node& node) {
    const auto [gate, linear] = halves(l, node);
    const float limit = node.op.f32_param(3);
    const Value opened = make<v4::Swish>(minimum(gate, scalar(limit)), scalar(node.op.f32_param(2)));
    l.write(node.result, opened * (limited(linear, limit) + scalar(1)));
}

/// An example's elements are large enough to meet the limits of the clamped units.
void gated_shapes(Shapes& s) {
    const graph::Index y = s.result(any_shape());
    const Size row = s.has(1) ? Size(y[0]) : between(2 * y[0], 2 * y[0] + 1, 2 * y[0]);
    s.source(0, {row, y[1], y[2], y[3]}, uniform(-12, 12));
    s.source(1, y, uniform(-12, 12));
}

using namespace types;

template <Function function>
constexpr Rule unary_rule(std::string_view op) {
    return {.op = op, .lower = unary<function>, .sources = {floating}, .padded = Padded::all};
}

constexpr Rule gated_rule(std::string_view op, decltype(Rule::lower) lower) {
    return {.op = op,
            .lower = lower,
            .sources = {floating, floating | optional},
            .params = 2,
            .shapes = gated_shapes,
            .padded = Padded::rows};
}

constexpr std::array table{
    unary_rule<apply<v0::Abs>>("ABS"),
    unary_rule<apply<v0::Ceiling>>("CEIL"),
    unary_rule<apply<v0::Cos>>("COS"),
    unary_rule<elu>("ELU"),
    unary_rule<exponential>("EXP"),
    unary_rule<exponential_minus_one>("EXPM1"),
    unary_rule<apply<v0::Floor>>("FLOOR"),
    unary_rule<gelu>("GELU"),
    unary_rule<gelu_erf>("GELU_ERF"),
    unary_rule<gelu_quick>("GELU_QUICK"),
    unary_rule<apply<v5::HSigmoid>>("HARDSIGMOID"),
    unary_rule<apply<v4::HSwish>>("HARDSWISH"),
    unary_rule<apply<v0::Log>>("LOG"),
    unary_rule<apply<v0::Negative>>("NEG"),
    unary_rule<apply<v0::Relu>>("RELU"),
    unary_rule<rounded>("ROUND"),
    unary_rule<apply<v0::Sign>>("SGN"),
    unary_rule<apply<v0::Sigmoid>>("SIGMOID"),
    unary_rule<apply<v4::Swish>>("SILU"),
    unary_rule<apply<v0::Sin>>("SIN"),
    unary_rule<apply<v4::SoftPlus>>("SOFTPLUS"),
    unary_rule<square>("SQR"),
    unary_rule<apply<v0::Sqrt>>("SQRT"),
    unary_rule<step>("STEP"),
    unary_rule<apply<v0::Tanh>>("TANH"),
    unary_rule<truncated>("TRUNC"),
    Rule{.op = "LEAKY_RELU", .lower = leaky_relu, .sources = {floating}, .params = 1, .padded = Padded::all},
    Rule{.op = "XIELU", .lower = xielu, .sources = {floating}, .params = 5, .padded = Padded::all},
    gated_rule("GEGLU", gated<gelu>),
    gated_rule("GEGLU_ERF", gated<gelu_erf>),
    gated_rule("GEGLU_QUICK", gated<gelu_quick>),
    gated_rule("REGLU", gated<apply<v0::Relu>>),
    gated_rule("SWIGLU", gated<apply<v4::Swish>>),
    Rule{.op = "SWIGLU_CLAMP",
         .lower = swiglu_clamp,
         .sources = {floating, floating | optional},
         .params = 4,
         .shapes = gated_shapes,
         .padded = Padded::rows},
    Rule{.op = "SWIGLU_OAI",
         .lower = swiglu_oai,
         .sources = {f32, f32 | optional},
         .params = 4,
         .shapes = gated_shapes,
         .padded = Padded::rows},
};

}  // namespace

std::span<const Rule> activation_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
