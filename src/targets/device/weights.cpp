// Finds each weight's bytes and its form, and spells the ops that take it.

#include "targets/device/weights.h"

#include <openvino/op/constant.hpp>
#include <openvino/op/reduce_mean.hpp>

#include <vector>

#include "graph/geometry.h"
#include "lower/axes.h"
#include "targets/device/fused_ops.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using graph::TensorId;
using kernels::View;

/// Gives the last of `x`'s first `rank` axes, and all after it, the sizes of `inner`.
Value reshape_inner(const Value& x, std::size_t rank, const std::vector<std::int32_t>& inner) {
    std::vector<std::int32_t> pattern(rank - 1);
    pattern.insert(pattern.end(), inner.begin(), inner.end());
    return reshape_keeping(x, pattern);
}

std::int32_t groups_of(const Value& minimums) {
    return static_cast<std::int32_t>(minimums.get_shape()[1]);
}

}  // namespace

WeightMatrix WeightMatrix::of(WeightStack stack, WeightUse use, const Capabilities& capabilities) {
    const MatrixForm form(stack, use, capabilities);
    std::vector<Value> constants;
    const auto allocate = [](const ov::element::Type& type, const ov::Shape& shape) {
        return ov::Tensor(type, shape);
    };
    for (const ov::Tensor& array : form.filled(stack, allocate)) {
        constants.push_back(make<ov::op::v0::Constant>(array));
    }
    return of(form, constants, capabilities);
}

WeightMatrix WeightMatrix::of(const MatrixForm& form, const std::vector<Value>& arrays,
                              const Capabilities& capabilities) {
    const std::optional<WeightForm>& compression = form.compression();
    if (!compression) {
        return {form.spelled(arrays)};
    }
    return {form.spelled(arrays), compression->affine.group, compression->planes, !capabilities.keeps_nan};
}

Value WeightMatrix::times(const Value& x) const {
    const auto& [scaled, minimums] = values;
    if (!minimums) {
        return drops_nan ? dot_each(x, scaled) + zero_or_nan(x, {-1}) : dot_each(x, scaled);
    }
    // A sum could overflow f16.
    const Value groups = reshape_inner(x, x.get_partial_shape().size(), {groups_of(*minimums), group});
    const Value means = make<ov::op::v1::ReduceMean>(groups, integers({-1}), /*keep_dims=*/true);
    return dot_each(x, scaled) + dot_each(squeeze(means, {-1}), *minimums);
}

Value WeightMatrix::times_chosen(const Value& x, const Value& ids) const {
    Value products = gather_matmul(x, values.scaled, ids);
    if (planes == 1) {
        return products;
    }
    const std::vector<Value> halves = split(products, 2, 2);
    return halves[0] + halves[1];
}

Value WeightMatrix::rows(const Value& ids) const {
    const auto& [scaled, minimums] = values;
    Value chosen = gather(scaled, ids, 0);
    if (!minimums) {
        return chosen;
    }
    const std::size_t rank = chosen.get_partial_shape().size();
    const std::int32_t groups = groups_of(*minimums);
    const Value whole = reshape_inner(chosen, rank, {groups, group}) +
                        unsqueeze(gather(*minimums, ids, 0), {-1}) / scalar(static_cast<float>(group));
    return reshape_inner(whole, rank, {groups * group});
}

bool Weights::has(TensorId tensor) {
    if (graph_[tensor].role != graph::Role::weight) {
        return false;
    }
    for (int axis = 0; axis < 4; ++axis) {
        if (!assumptions_.fixed(graph::size(tensor, axis))) {
            return false;
        }
    }
    constexpr int offset = graph::Layout::offset_field;
    return graph_[tensor].root == tensor || assumptions_.fixed({tensor, offset}) ||
           assumptions_.assume(graph::Guard::equals({tensor, offset}, 0));
}

View Weights::view_of(TensorId tensor) {
    View view{.format = format_of(graph_[tensor])};
    for (int axis = 0; axis < 4; ++axis) {
        view.ne[static_cast<std::size_t>(axis)] = assumptions_.fix({tensor, axis});
        view.nb[static_cast<std::size_t>(axis)] = assumptions_.fix({tensor, 4 + axis});
    }
    // Views have no const form. These are only read.
    view.data = const_cast<std::byte*>(locate_(graph_[tensor].root)) +
                assumptions_.fix({tensor, graph::Layout::offset_field});
    return view;
}

Value Weights::dense(TensorId tensor) {
    if (!dense_.contains(tensor)) {
        const View view = view_of(tensor);
        dense_[tensor] = uncompressed({&view, 1}, value_format(graph_[tensor]),
                                      ov::Shape(view.ne.rbegin(), view.ne.rend()));
    }
    return dense_.at(tensor);
}

const WeightMatrix& Weights::matrix(const std::vector<TensorId>& tensors, WeightUse use, std::int64_t i2,
                                    std::int64_t i3) {
    // Unless they are requantized, tied embeddings and output layers are one matrix.
    use = use == WeightUse::experts || capabilities_.requantize != Requantize::off ? use : WeightUse::matmul;
    const std::tuple key{tensors, use, i2, i3};
    if (!matrices_.contains(key)) {
        std::vector<View> stack;
        for (const TensorId tensor : tensors) {
            View& view = stack.emplace_back(view_of(tensor));
            view.data = view.row(0, i2, i3);
            view.ne[2] = use == WeightUse::experts ? view.ne[2] : 1;
            view.ne[3] = 1;
        }
        if (capabilities_.static_shapes) {
            const MatrixForm form(stack, use, capabilities_);
            const std::int64_t index = i3 * assumptions_.fix(graph::size(tensors.front(), 2)) + i2;
            matrices_.emplace(key, WeightMatrix::of(form, inputs_.weights(tensors.front(), index, use, form),
                                                    capabilities_));
        } else {
            matrices_.emplace(key, WeightMatrix::of(stack, use, capabilities_));
        }
    }
    return matrices_.at(key);
}

}  // namespace ggml_openvino::device
