// The ops that turn or scale each head, in the spellings that a device fuses and that are safe in f16.

#include <openvino/op/broadcast.hpp>
#include <openvino/op/reduce_mean.hpp>
#include <openvino/op/sqrt.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "lower/axes.h"
#include "lower/rope.h"
#include "lower/rule.h"
#include "lower/rules/rope.h"
#include "targets/device/builder.h"
#include "targets/device/rules/rules.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using graph::Node;
using graph::size;

/// This is how the Flux models spell it. It is one kernel, where sorting the channels into halves would add
/// two.
Value rotate_neighbours(const Value& x, const Value& cosines, const Value& sines) {
    const std::int32_t heads = static_size(x, 2);
    const std::int32_t width = static_size(x, 3);
    const std::vector<Value> pairs = split(reshape(x, integers({1, -1, heads, width / 2, 2})), -1, 2);
    return x * cosines +
           reshape(concat({pairs[1] * scalar(-1), pairs[0]}, -1), integers({1, -1, heads, width})) * sines;
}

/// In f16, an angle would be off by most of a radian before position 2048. So the host works out the tables.
bool rope_with_tables_from_host(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const auto [x, positions, factors] = unpack<3>(node.sources);
    if (!builder.is_known_ahead(positions) ||
        (factors != graph::absent && !builder.is_known_ahead(factors))) {
        return false;
    }
    const std::int64_t width = l.assumptions().fix(size(node.result, 0));
    const Rope rope(node.op, width);
    const Value heads = l.sizes().exact(l.read(x), x, 0);
    const ov::PartialShape& shape = heads.get_partial_shape();
    const bool neighbours = builder.capabilities().tuned_kernels && rope.pairs.adjacent &&
                            rope.pairs.first_channel % 2 == 0 && width % 2 == 0 && shape[0] == 1 &&
                            shape[2].is_static() && shape[3].is_static();
    const auto build = [&] {
        const auto [cosines, sines] = builder.inputs().rope_tables(
            node, builder.dense_view(node.result), neighbours,
            {1, l.sizes().known(node.result)[1], 1, neighbours ? width : std::ssize(rope.halves())});
        return std::vector{cosines, sines};
    };
    CseKey key{node.op, neighbours ? -width : width, {l.read(positions)}};
    if (factors != graph::absent) {
        key.inputs.push_back(l.read(factors));
    }
    const auto [cosines, sines] = unpack<2>(l.shared(key, build));
    l.write(node.result, neighbours ? rotate_neighbours(heads, cosines, sines)
                                    : rotate_halves(heads, rope, cosines, sines));
    return true;
}

/// The RMS norm's kernel sums in f32. The two differ only for rows that are too short for f16 to measure.
bool l2_norm_as_rms_norm(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const std::optional<std::int64_t> width =
        builder.capabilities().tuned_kernels ? l.assumptions().fixed(size(node.result, 0)) : std::nullopt;
    if (!width) {
        return false;
    }
    const auto count = static_cast<float>(*width);
    const float epsilon = node.op.f32_param(0);
    const Value x = l.read(node.sources[0]);
    const Value mean_square = make<ov::op::v1::ReduceMean>(x * x, integers({3}), /*keep_dims=*/true);
    l.write(node.result, x / make<ov::op::v0::Sqrt>(mean_square + scalar(epsilon * epsilon / count)) *
                             floats(std::vector(static_cast<std::size_t>(*width), 1 / std::sqrt(count))));
    return true;
}

/// The GPU plugin fuses any factor into the RMS norm before it, and then reads only the factor's first row.
/// So one with more rows, such as weights for each head, is applied to all the elements as a vector.
bool norm_times_rows(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const auto is_norm = [&](graph::TensorId tensor) {
        const graph::UseLists::Nodes writers = builder.uses().writers(tensor);
        return !writers.empty() &&
               (writers.back()->op.name == "RMS_NORM" || writers.back()->op.name == "L2_NORM");
    };
    const auto [x, factors] = unpack<2>(node.sources);
    const auto is_single = [&](int axis) { return l.assumptions().fixed(size(node.sources[1], axis)) == 1; };
    if (builder.capabilities().static_shapes ||
        (!is_norm(factors) && (!is_norm(x) || std::ranges::all_of(std::array{1, 2, 3}, is_single)))) {
        return false;
    }
    const Value spread = make<ov::op::v3::Broadcast>(
        l.sizes().broadcastable(l.read(factors), factors, node.result), l.sizes().shape(node.result));
    l.write(node.result, l.sizes().shaped(flat(l.read(x)) * flat(spread), node.result));
    return true;
}

constexpr std::array table{
    DeviceRule{"ROPE", rope_with_tables_from_host},
    DeviceRule{"ROPE_BACK", rope_with_tables_from_host},
    DeviceRule{"L2_NORM", l2_norm_as_rms_norm},
    DeviceRule{"MUL", norm_times_rows},
};

}  // namespace

std::span<const DeviceRule> turning_rules() {
    return table;
}

}  // namespace ggml_openvino::device
