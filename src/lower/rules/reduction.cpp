// Ops that look at a whole row: norms, sums and sorting.

#include <openvino/op/mvn.hpp>
#include <openvino/op/reduce_mean.hpp>
#include <openvino/op/reduce_sum.hpp>
#include <openvino/op/sqrt.hpp>
#include <openvino/op/squeeze.hpp>
#include <openvino/op/topk.hpp>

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
    if (l.adjoins_kernel(node)) {
        l.launch("rms_norm", {node.sources[0]}, {node.result}, {node.op.real_param(0)});
        return;
    }
    const Value x = l.read(node.sources[0]);
    const Value mean_square = over_rows<v1::ReduceMean>(x * x);
    l.write(node.result, x / make<v0::Sqrt>(mean_square + real(node.op.real_param(0))));
}

void l2_norm(Lowering& l, const Node& node) {
    const Value x = l.read(node.sources[0]);
    const Value length = make<v0::Sqrt>(over_rows<v1::ReduceSum>(x * x));
    l.write(node.result, x / maximum(length, real(node.op.real_param(0))));
}

void norm(Lowering& l, const Node& node) {
    l.write(node.result, make<v6::MVN>(l.read(node.sources[0]), integers({3}), /*normalize_variance=*/true,
                                       node.op.real_param(0), MVNEpsMode::INSIDE_SQRT));
}

void argsort(Lowering& l, const Node& node) {
    const Value length = make<v0::Squeeze>(l.sizes().size(node.result, 0));
    const TopKMode order = node.op.params[0] == 0 ? TopKMode::MIN : TopKMode::MAX;
    const auto sorted = std::make_shared<v11::TopK>(l.read(node.sources[0]), length, 3, order,
                                                    TopKSortType::SORT_VALUES, ov::element::i32);
    l.write(node.result, sorted->output(1));
}

bool ascends_or_descends(const graph::Signature& signature) {
    return signature.op.params[0] == 0 || signature.op.params[0] == 1;
}

using namespace types;

constexpr std::array table{
    Rule{.op = "RMS_NORM", .lower = rms_norm, .sources = {f32}, .params = 1},
    Rule{.op = "L2_NORM", .lower = l2_norm, .sources = {f32}, .params = 1},
    Rule{.op = "NORM", .lower = norm, .sources = {f32}, .params = 1},
    Rule{.op = "SUM_ROWS", .lower = reduce<v1::ReduceSum>, .sources = {f32}},
    Rule{.op = "MEAN", .lower = reduce<v1::ReduceMean>, .sources = {f32}},
    Rule{.op = "ARGSORT",
         .lower = argsort,
         .sources = {f32},
         .result = i32,
         .params = 1,
         .accepts = ascends_or_descends},
};

}  // namespace

std::span<const Rule> reduction_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
