#pragma once

// How rules get at sizes: as constants where those may be assumed, and otherwise as values of each run.

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "lower/builder.h"
#include "lower/rule.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

/// Tensor sizes as OpenVINO sees them. Axes are ggml's.
///
/// With dynamic shapes, a size is a constant where the number is fixed, else looked up in each run.
/// With static ones each is a constant, and a value may be larger than its tensor: the elements come first
/// along each axis, and what follows them is padding.
class Sizes {
public:
    using Axes = std::vector<int>;
    static Axes all_axes() { return {3, 2, 1, 0}; }

    Sizes(graph::Assumptions& assumptions, Builder& builder, bool pads = false)
        : assumptions_(assumptions), builder_(builder), pads_(pads) {}

    [[nodiscard]] bool pads() const { return pads_; }
    void allow_padding(Padded padded) { padded_ = padded; }

    /// The tensor's shape, outermost axis first, with -1 for each size that is free.
    std::vector<std::int64_t> known(graph::TensorId tensor, const graph::Order& order = graph::natural);

    /// A vector of one number.
    Value size(graph::TensorId tensor, int axis);

    /// A vector of four numbers, outermost axis first.
    Value shape(graph::TensorId tensor, const graph::Order& order = graph::natural);

    /// `x`, which has as many elements, in the tensor's shape.
    Value shaped(const Value& x, graph::TensorId tensor, const graph::Order& order = graph::natural);

    /// Whether `reshaped` can be had, which only padding can prevent.
    bool reshapes(graph::TensorId from, graph::TensorId to, const graph::Order& order = graph::natural);

    /// `x`, which has the shape of `from`, in the shape of `to`.
    Value reshaped(const Value& x, graph::TensorId from, graph::TensorId to,
                   const graph::Order& order = graph::natural);

    /// `x`, which has the shape of `from`, repeated to fill that of `to`.
    Value repeated(Value x, graph::TensorId from, graph::TensorId to);

    /// Whether OpenVINO's broadcasting does the same along this axis.
    bool broadcasts(graph::TensorId from, graph::TensorId to, int axis);

    /// As `repeated` along some axes, leaving the work to OpenVINO's broadcasting where it can.
    Value broadcastable(Value x, graph::TensorId from, graph::TensorId to, const Axes& axes = all_axes());

    // For rules that take padding. Where there is none, these change nothing.

    [[nodiscard]] bool is_padded(graph::Number size);

    /// As `size`, less the padding.
    Value count(graph::Number size);

    /// The same, as a value that OpenVINO cannot see through even if the number is fixed.
    Value count_at_run_time(graph::Number size) { return look_up({size}); }

    /// `x` with `filler` for padding along its axis `along`, which stands for `size`.
    Value masked(const Value& x, int along, graph::Number size, float filler = 0);

    /// `x`, which has the shape of the tensor, with no padding along the axis. That fixes the size.
    Value exact(const Value& x, graph::TensorId tensor, int axis);

    /// `x` with as much padding along these axes as the tensor has.
    Value fitted(Value x, graph::TensorId tensor, const Axes& axes = all_axes());

private:
    Value tiled(const Value& x, graph::TensorId from, graph::TensorId to, int axis);
    Value read(graph::TensorId tensor, const Axes& axes);
    Value look_up(const std::vector<graph::Number>& numbers);
    bool same_shapes(graph::TensorId from, graph::TensorId to, const graph::Order& order);

    [[nodiscard]] bool may_pad(graph::Number size) const {
        return pads_ && (static_cast<unsigned>(padded_) >> static_cast<unsigned>(size.field) & 1U) != 0;
    }

    /// The size, if it is a constant and fits OpenVINO's 32-bit arithmetic.
    std::optional<std::int32_t> fixed(graph::Number size);

    /// Whether the tensor's elements all come before its padding.
    bool padding_trails(graph::TensorId tensor, const graph::Order& order);

    graph::Assumptions& assumptions_;
    Builder& builder_;
    bool pads_;
    Padded padded_ = Padded::all;
};

/// `Builder::look_up` in a vector of i32 that starts with the bytes of the geometry.
Value numbers_in(const Value& geometry, const std::vector<graph::Number>& numbers);

}  // namespace ggml_openvino::lower
