// Norms and sums.

#include <openvino/op/cum_sum.hpp>
#include <openvino/op/mvn.hpp>
#include <openvino/op/reduce_mean.hpp>
#include <openvino/op/reduce_sum.hpp>
#include <openvino/op/sqrt.hpp>

#include <algorithm>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;
using graph::Node;

template <typename Reduce>
Value over_rows(const Value& x) {
    return make<Reduce>(x, integers({3}), /*keep_dims=*/true);
}

template <typename Reduce>
void reduce(Lowering& l, const Node& node) {
    l.write(node.result, over_rows<Reduce>(l.read(node.sources[0])));
}

void rms_norm(Lowering& l, const Node& node) {
    const Value x = l.read(node.sources[0]);
    const Value mean_square = over_rows<v1::ReduceMean>(x * x);
    l.write(node.result, x / make<v0::Sqrt>(mean_square + scalar(node.op.f32_param(0))));
}

void l2_norm(Lowering& l, const Node& node) {
    const Value x = l.read(node.sources[0]);
    const Value length = make<v0::Sqrt>(over_rows<v1::ReduceSum>(x * x));
    l.write(node.result, x / maximum(length, scalar(node.op.f32_param(0))));
}

Value standardized(const Value& x, const std::vector<std::int32_t>& axes, float epsilon) {
    return make<v6::MVN>(x, integers(axes), /*normalize_variance=*/true, epsilon, MVNEpsMode::INSIDE_SQRT);
}

void norm(Lowering& l, const Node& node) {
    l.write(node.result, standardized(l.read(node.sources[0]), {3}, node.op.f32_param(0)));
}

/// Parameter 0 is the number of groups that axis 2 is cut into. Their size is rounded up, so the last may be
/// short.
void group_norm(Lowering& l, const Node& node) {
    const auto size = [&](int axis) { return l.sizes().size(node.result, axis); };
    const auto channels = static_cast<std::int32_t>(l.assumptions().fix(graph::size(node.result, 2)));
    const std::int32_t each = std::max((channels + node.op.params[0] - 1) / node.op.params[0], 1);
    const Value x = l.read(node.sources[0]);
    const auto part = [&](std::int32_t first, std::int32_t groups, std::int32_t group_size) {
        const Value own = slice(x, 1, integers({first}), integers({first + groups * group_size}));
        const Value grouped =
            arranged(own, {size(3) * integer(groups), integers({group_size}), size(1), size(0)});
        return arranged(standardized(grouped, {1, 2, 3}, node.op.f32_param(1)),
                        {size(3), integers({groups * group_size}), size(1), size(0)});
    };
    const Value full = part(0, channels / each, each);
    const std::int32_t rest = channels % each;
    l.write(node.result, rest == 0 ? full : concat({full, part(channels - rest, 1, rest)}, 1));
}

void sum_all(Lowering& l, const Node& node) {
    Value x = l.read(node.sources[0]);
    for (const int axis : Sizes::all_axes()) {
        x = l.sizes().masked(x, axis, graph::size(node.sources[0], axis));
    }
    l.write(node.result, make<v1::ReduceSum>(x, integers({0, 1, 2, 3}), /*keep_dims=*/true));
}

void cumsum(Lowering& l, const Node& node) {
    l.write(node.result, make<v0::CumSum>(l.read(node.sources[0]), integer(3)));
}

bool has_groups(const graph::Signature& signature) {
    return signature.op.params[0] > 0;
}

/// ggml defines SUM for no other rows, and only its debug build says so.
bool has_packed_rows(const graph::Signature& signature) {
    return !signature.strided;
}

/// An example's elements are so small that epsilon matters.
void norm_shapes(Shapes& s) {
    s.result(s.source(0, any_shape({16, 3, 4, 1}), uniform(-0.01F, 0.01F)));
}

void group_norm_shapes(Shapes& s) {
    norm_shapes(s);
    s.param(0, std::min<std::int64_t>(s.param(0), 2));
}

void sum_shapes(Shapes& s) {
    s.source(0, any_shape(), uniform(-1, 2));
    s.result({1});
}

void row_sum_shapes(Shapes& s) {
    const graph::Index x = s.source(0, any_shape());
    s.result({1, x[1], x[2], x[3]});
}

using namespace types;

constexpr std::array table{
    Rule{.op = "RMS_NORM",
         .lower = rms_norm,
         .sources = {f32},
         .params = 1,
         .shapes = norm_shapes,
         .padded = Padded::rows},
    Rule{.op = "L2_NORM",
         .lower = l2_norm,
         .sources = {f32},
         .params = 1,
         .shapes = norm_shapes,
         .padded = Padded::rows},
    Rule{.op = "NORM",
         .lower = norm,
         .sources = {f32},
         .params = 1,
         .shapes = norm_shapes,
         .padded = Padded::rows},
    Rule{.op = "GROUP_NORM",
         .lower = group_norm,
         .sources = {f32},
         .params = 2,
         .accepts = has_groups,
         .shapes = group_norm_shapes},
    Rule{.op = "SUM",
         .lower = sum_all,
         .sources = {floating},
         .accepts = has_packed_rows,
         .shapes = sum_shapes,
         .padded = Padded::all},
    Rule{.op = "CUMSUM", .lower = cumsum, .sources = {f32}, .padded = Padded::all},
    Rule{.op = "SUM_ROWS",
         .lower = reduce<v1::ReduceSum>,
         .sources = {f32},
         .shapes = row_sum_shapes,
         .padded = Padded::rows},
    Rule{.op = "MEAN",
         .lower = reduce<v1::ReduceMean>,
         .sources = {f32},
         .shapes = row_sum_shapes,
         .padded = Padded::rows},
};

}  // namespace

std::span<const Rule> reduction_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
