#include "lower/sizes.h"

#include <openvino/op/tile.hpp>

#include <algorithm>
#include <limits>

namespace ggml_openvino::lower {
namespace {

using graph::Guard;
using graph::TensorId;

constexpr std::int64_t largest_size = std::numeric_limits<std::int32_t>::max();

}  // namespace

std::optional<std::int32_t> Sizes::fixed(TensorId tensor, int axis) {
    const std::optional<std::int64_t> value = assumptions_.fixed(graph::size(tensor, axis));
    if (!value || *value > largest_size) {
        return std::nullopt;
    }
    return static_cast<std::int32_t>(*value);
}

std::vector<std::int64_t> Sizes::known(TensorId tensor) {
    std::vector<std::int64_t> shape;
    shape.reserve(4);
    for (const int axis : all_axes()) {
        shape.push_back(fixed(tensor, axis).value_or(-1));
    }
    return shape;
}

Value Sizes::read(TensorId tensor, const Axes& axes) {
    std::vector<std::int32_t> values;
    std::vector<std::int32_t> words;
    for (const int axis : axes) {
        if (const std::optional<std::int32_t> value = fixed(tensor, axis)) {
            values.push_back(*value);
        } else {
            assumptions_.require(Guard::at_most(graph::size(tensor, axis), largest_size));
        }
        // The low half of the 64-bit number.
        words.push_back(2 * (tensor * graph::Layout::numbers + axis));
    }
    return values.size() == axes.size() ? integers(values) : gather(geometry_, integers(words), 0);
}

Value Sizes::size(TensorId tensor, int axis) {
    return read(tensor, {axis});
}

Value Sizes::shape(TensorId tensor) {
    return read(tensor, all_axes());
}

Value Sizes::reshaped(const Value& x, TensorId from, TensorId to) {
    const auto same = [&](int axis) {
        return assumptions_.assume(Guard::same(graph::size(from, axis), graph::size(to, axis)));
    };
    if (from == to || std::ranges::all_of(all_axes(), same)) {
        return x;
    }
    // A single free size follows from the others, which spares OpenVINO a look at data in each run.
    const std::vector<std::int64_t> pattern = known(to);
    if (std::ranges::count(pattern, -1) <= 1) {
        return reshape(x, integers({pattern.begin(), pattern.end()}));
    }
    return reshape(x, shape(to));
}

/// One axis at a time: the CPU plugin's Tile gives garbage when run-time counts repeat all four.
Value Sizes::tiled(const Value& x, TensorId from, TensorId to, int axis) {
    std::vector<Value> times(4, integers({1}));
    times[static_cast<std::size_t>(reversed(axis))] = size(to, axis) / maximum(size(from, axis), integer(1));
    return make<ov::op::v0::Tile>(x, concat(times, 0));
}

Value Sizes::repeated(Value x, TensorId from, TensorId to) {
    for (const int axis : all_axes()) {
        if (!assumptions_.assume(Guard::same(graph::size(from, axis), graph::size(to, axis)))) {
            x = tiled(x, from, to, axis);
        }
    }
    return x;
}

Value Sizes::broadcastable(Value x, TensorId from, TensorId to, const Axes& axes) {
    for (const int axis : axes) {
        if (!assumptions_.assume(Guard::broadcasts(graph::size(from, axis), graph::size(to, axis)))) {
            x = tiled(x, from, to, axis);
        }
    }
    return x;
}

}  // namespace ggml_openvino::lower
