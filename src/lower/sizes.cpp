// Every question about a size goes to `graph::Assumptions`, so all that is built on the answer is guarded.

#include "lower/sizes.h"

#include <openvino/op/floor_mod.hpp>
#include <openvino/op/pad.hpp>

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

#include "base/error.h"
#include "lower/axes.h"

namespace ggml_openvino::lower {
namespace {

using graph::Guard;
using graph::Number;
using graph::Order;
using graph::TensorId;

constexpr std::int64_t largest_size = std::numeric_limits<std::int32_t>::max();

Sizes::Axes outermost_first(const Order& order) {
    return {order.rbegin(), order.rend()};
}

std::int64_t elements(const std::vector<std::int64_t>& shape) {
    return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

/// Cuts or pads a static axis, which is OpenVINO's.
Value resized(const Value& x, int axis, std::int32_t size) {
    const ov::Dimension length = x.get_partial_shape()[axis];
    if (length.is_dynamic()) {
        throw Error("{} has the shape {}, which is not static", x.get_node()->get_type_name(),
                    x.get_partial_shape().to_string());
    }
    if (length.get_length() >= size) {
        return length == size ? x : slice(x, axis, integers({0}), integers({size}));
    }
    const std::vector<std::int32_t> before(4);
    std::vector<std::int32_t> after(4);
    after[static_cast<std::size_t>(axis)] = size - static_cast<std::int32_t>(length.get_length());
    return make<ov::op::v1::Pad>(x, integers(before), integers(after), ov::op::PadMode::CONSTANT);
}

}  // namespace

std::optional<std::int32_t> Sizes::fixed(Number size) {
    const std::optional<std::int64_t> value = may_pad(size) ? assumptions_.capacity(size)
                                              : pads_       ? assumptions_.fix(size)
                                                            : assumptions_.fixed(size);
    if (pads_ && *value > largest_size) {
        throw Error("t{} has a size of {}, too much for OpenVINO's 32-bit arithmetic", size.tensor, *value);
    }
    return value && *value <= largest_size ? std::optional(static_cast<std::int32_t>(*value)) : std::nullopt;
}

std::vector<std::int64_t> Sizes::known(TensorId tensor, const Order& order) {
    std::vector<std::int64_t> shape;
    shape.reserve(4);
    for (const int axis : outermost_first(order)) {
        shape.push_back(fixed({tensor, axis}).value_or(-1));
    }
    return shape;
}

Value numbers_in(const Value& geometry, const std::vector<Number>& numbers) {
    std::vector<std::int32_t> words;
    words.reserve(numbers.size());
    for (const Number number : numbers) {
        // The low half of the 64-bit number.
        words.push_back(2 * (number.tensor * graph::Layout::numbers + number.field));
    }
    return gather(geometry, integers(words), 0);
}

Value Sizes::look_up(const std::vector<Number>& numbers) {
    for (const Number number : numbers) {
        assumptions_.require(Guard::at_most(number, largest_size));
    }
    return builder_.look_up(numbers);
}

Value Sizes::read(TensorId tensor, const Axes& axes) {
    std::vector<std::int32_t> values;
    std::vector<Number> numbers;
    for (const int axis : axes) {
        if (const std::optional<std::int32_t> value =
                fixed(numbers.emplace_back(graph::size(tensor, axis)))) {
            values.push_back(*value);
        }
    }
    return values.size() == axes.size() ? integers(values) : look_up(numbers);
}

Value Sizes::size(TensorId tensor, int axis) {
    return read(tensor, {axis});
}

Value Sizes::shape(TensorId tensor, const Order& order) {
    return read(tensor, outermost_first(order));
}

bool Sizes::same_shapes(TensorId from, TensorId to, const Order& order) {
    return std::ranges::all_of(all_axes(), [&](int axis) {
        return assumptions_.assume(Guard::same({from, axis}, {to, order[static_cast<std::size_t>(axis)]}));
    });
}

bool Sizes::padding_trails(TensorId tensor, const Order& order) {
    bool outermost = true;
    for (const int axis : outermost_first(order)) {
        const std::int32_t capacity = *fixed({tensor, axis});
        if (capacity > 1 && !outermost && !assumptions_.assume(Guard::above({tensor, axis}, capacity - 1))) {
            return false;
        }
        outermost = outermost && capacity <= 1;
    }
    return true;
}

bool Sizes::reshapes(TensorId from, TensorId to, const Order& order) {
    return !pads_ || (elements(known(from)) == elements(known(to)) &&
                      (same_shapes(from, to, order) ||
                       (padding_trails(from, graph::natural) && padding_trails(to, order))));
}

Value Sizes::reshaped(const Value& x, TensorId from, TensorId to, const Order& order) {
    if (!reshapes(from, to, order)) {
        throw Error("the padding of t{} is not where that of t{} is", from, to);
    }
    return same_shapes(from, to, order) && (!pads_ || known(from) == known(to, order)) ? x
                                                                                       : shaped(x, to, order);
}

Value Sizes::shaped(const Value& x, TensorId tensor, const Order& order) {
    // A single free size follows from the others, which spares OpenVINO a look at data in each run.
    const std::vector<std::int64_t> pattern = known(tensor, order);
    if (std::ranges::count(pattern, -1) <= 1) {
        return reshape(x, integers({pattern.begin(), pattern.end()}));
    }
    return reshape(x, shape(tensor, order));
}

/// Not a Tile: that of OpenVINO 2026.5's CPU plugin gives garbage for some shapes whose second size is 1.
Value Sizes::tiled(const Value& x, TensorId from, TensorId to, int axis) {
    const Value period = maximum(count({from, axis}), integer(1));
    return gather(x, make<ov::op::v1::FloorMod>(count_to(size(to, axis)), period), reversed(axis));
}

Value Sizes::repeated(Value x, TensorId from, TensorId to) {
    for (const int axis : all_axes()) {
        if (!assumptions_.assume(Guard::same({from, axis}, {to, axis}))) {
            x = tiled(x, from, to, axis);
        }
    }
    return x;
}

bool Sizes::broadcasts(TensorId from, TensorId to, int axis) {
    if (pads_) {
        return fixed({from, axis}) == 1 || assumptions_.assume(Guard::same({from, axis}, {to, axis}));
    }
    return assumptions_.assume(Guard::broadcasts({from, axis}, {to, axis}));
}

Value Sizes::broadcastable(Value x, TensorId from, TensorId to, const Axes& axes) {
    for (const int axis : axes) {
        if (!broadcasts(from, to, axis)) {
            x = tiled(x, from, to, axis);
        }
    }
    return x;
}

bool Sizes::is_padded(Number size) {
    return may_pad(size) && !assumptions_.assume(Guard::equals(size, *fixed(size)));
}

Value Sizes::count(Number size) {
    return is_padded(size) ? look_up({size}) : read(size.tensor, {size.field});
}

Value Sizes::masked(const Value& x, int along, Number size, float filler) {
    if (!is_padded(size)) {
        return x;
    }
    std::vector<std::int32_t> shape(4, 1);
    shape[static_cast<std::size_t>(reversed(along))] = -1;
    const Value filled = less(count_to(read(size.tensor, {size.field})), count(size));
    return select(reshape(filled, integers(shape)), x, scalar(filler));
}

Value Sizes::exact(const Value& x, TensorId tensor, int axis) {
    if (!is_padded({tensor, axis})) {
        return x;
    }
    return resized(x, reversed(axis), static_cast<std::int32_t>(assumptions_.fix({tensor, axis})));
}

Value Sizes::fitted(Value x, TensorId tensor, const Axes& axes) {
    if (pads_) {
        for (const int axis : axes) {
            x = resized(x, reversed(axis), *fixed({tensor, axis}));
        }
    }
    return x;
}

}  // namespace ggml_openvino::lower
