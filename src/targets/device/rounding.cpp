// Each format's rounding is spelled in OpenVINO's arithmetic, since values have no block formats.

#include "targets/device/rounding.h"

#include <openvino/op/abs.hpp>
#include <openvino/op/floor.hpp>
#include <openvino/op/log.hpp>
#include <openvino/op/power.hpp>
#include <openvino/op/reduce_max.hpp>
#include <openvino/op/reduce_min.hpp>
#include <openvino/op/round.hpp>
#include <openvino/op/shape_of.hpp>

#include <algorithm>
#include <array>
#include <numbers>
#include <string_view>

#include "formats/affine.h"
#include "lower/axes.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using namespace ov::op;

/// The nearest of `last + 1` levels that are `step` apart, level `zero` being 0.
Value nearest(const Value& x, const Value& step, float zero, float last) {
    const Value divisor = select(less(scalar(0), step * step), step, scalar(1));
    return (minimum(make<v0::Floor>(x / divisor + scalar(zero + 0.5F)), scalar(last)) - scalar(zero)) * step;
}

Value round_blocks(const Value& blocks, const formats::Affine& affine) {
    const auto zero = static_cast<float>(affine.zero);
    const auto last = static_cast<float>((1 << affine.bits) - 1);
    const Value high = make<v1::ReduceMax>(blocks, integers({1}), /*keep_dims=*/true);
    const Value low = make<v1::ReduceMin>(blocks, integers({1}), /*keep_dims=*/true);
    if (affine.has_minimum) {
        return nearest(blocks - low, (high - low) / scalar(last), 0, last) + low;
    }
    // The element of the greatest magnitude gets level 0, or with 8 bits the one above.
    const Value extreme = select(less(high + low, scalar(0)), low, high);
    return nearest(blocks, extreme / scalar(affine.bits == 8 ? 1 - zero : -zero), zero, last);
}

/// By arithmetic, since a plugin may drop a conversion that is undone at once. The numbers between two powers
/// of two are eight steps apart, and those below 2^-6 have the steps of the next.
Value round_to_f8(const Value& x) {
    const Value limited = minimum(maximum(x, scalar(-448)), scalar(448));
    const Value magnitude = maximum(make<v0::Abs>(limited), scalar(0x1.4p-6F));
    const Value exponent = make<v0::Floor>(make<v0::Log>(magnitude) * scalar(std::numbers::log2e_v<float>));
    const Value step = make<v1::Power>(scalar(2), exponent - scalar(3));
    return make<v5::Round>(limited / step, v5::Round::RoundMode::HALF_TO_EVEN) * step;
}

}  // namespace

Value rounded(const Value& x, formats::Format format) {
    if (format == formats::Format::f8_e4m3) {
        return round_to_f8(x);
    }
    constexpr std::array<std::string_view, 5> evenly_spaced{"q8_0", "q4_0", "q4_1", "q5_0", "q5_1"};
    if (std::ranges::count(evenly_spaced, formats::info(format).name) == 0) {
        return x;
    }
    const formats::Affine& affine = formats::affine(format);
    const Value blocks = reshape(x, integers({-1, affine.group}));
    return reshape(round_blocks(blocks, affine), make<v3::ShapeOf>(x, ov::element::i32));
}

}  // namespace ggml_openvino::device
