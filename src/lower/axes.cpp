// Each helper is one or two of OpenVINO's ops. Keeping them here spares the rules those ops' headers.

#include "lower/axes.h"

#include <openvino/op/equal.hpp>
#include <openvino/op/less.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/pad.hpp>
#include <openvino/op/range.hpp>
#include <openvino/op/reduce_mean.hpp>
#include <openvino/op/reduce_sum.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/select.hpp>
#include <openvino/op/squeeze.hpp>
#include <openvino/op/unsqueeze.hpp>

#include "lower/lowering.h"

namespace ggml_openvino::lower {

using namespace ov::op;

Value arranged(const Value& x, const std::vector<Value>& sizes) {
    return reshape(x, concat(sizes, 0));
}

Value reshape_keeping(const Value& x, const std::vector<std::int32_t>& pattern) {
    return make<v1::Reshape>(x, integers(pattern), /*special_zero=*/true);
}

std::int32_t static_size(const Value& x, int axis) {
    return static_cast<std::int32_t>(x.get_partial_shape()[axis].get_length());
}

Value flat(const Value& x) {
    return reshape(x, integers({-1}));
}

Value squeeze(const Value& x, const std::vector<std::int32_t>& axes) {
    return make<v0::Squeeze>(x, integers(axes));
}

Value unsqueeze(const Value& x, const std::vector<std::int32_t>& axes) {
    return make<v0::Unsqueeze>(x, integers(axes));
}

Value transposed(const Value& x) {
    return transpose(x, {0, 1, 3, 2});
}

Value matmul(const Value& a, const Value& b) {
    return make<v0::MatMul>(a, b);
}

Value sum(const Value& x, int axis) {
    return make<v1::ReduceSum>(x, integers({axis}), /*keep_dims=*/true);
}

Value zero_or_nan(const Value& x, const std::vector<std::int32_t>& axes) {
    // A sum could overflow f16.
    return make<v1::ReduceMean>(x, integers(axes), /*keep_dims=*/true) * scalar(0);
}

Value count_to(const Value& size) {
    return make<v4::Range>(integer(0), squeeze(size, {0}), integer(1), ov::element::i32);
}

Value extended(const Value& x, int axis, const Value& count, float filler) {
    const std::vector<std::int32_t> none(x.get_partial_shape().size());
    std::vector<Value> after(none.size(), integers({0}));
    after[static_cast<std::size_t>(axis)] = count;
    return make<v1::Pad>(x, integers(none), concat(after, 0), scalar(filler), PadMode::CONSTANT);
}

Value read_exactly(Lowering& l, graph::TensorId tensor, std::optional<int> padded_axis) {
    Value x = l.read(tensor);
    for (const int axis : Sizes::all_axes()) {
        x = axis == padded_axis ? x : l.sizes().exact(x, tensor, axis);
    }
    return x;
}

Value exact_size(Lowering& l, graph::Number size) {
    return l.sizes().pads() ? integers({static_cast<std::int32_t>(l.assumptions().fix(size))})
                            : l.sizes().size(size.tensor, size.field);
}

Value dot_each(const Value& a, const Value& b) {
    return make<v0::MatMul>(a, b, /*transpose_a=*/false, /*transpose_b=*/true);
}

Value swap_middle(const Value& x) {
    return transpose(x, {0, 2, 1, 3});
}

Value equal(const Value& a, const Value& b) {
    return make<v1::Equal>(a, b);
}

Value less(const Value& a, const Value& b) {
    return make<v1::Less>(a, b);
}

Value select(const Value& condition, const Value& yes, const Value& no) {
    return make<v1::Select>(condition, yes, no);
}

Value in_range_or(const Value& ids, const Value& count, const Value& other) {
    return select(less(ids, integer(0)), other, select(less(ids, count), ids, other));
}

}  // namespace ggml_openvino::lower
