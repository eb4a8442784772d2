// Each format's rounding is spelled in OpenVINO's arithmetic, since values have no block formats.

#include "targets/device/rounding.h"

#include <openvino/op/abs.hpp>
#include <openvino/op/floor.hpp>
#include <openvino/op/floor_mod.hpp>
#include <openvino/op/log.hpp>
#include <openvino/op/pad.hpp>
#include <openvino/op/power.hpp>
#include <openvino/op/reduce_max.hpp>
#include <openvino/op/reduce_min.hpp>
#include <openvino/op/round.hpp>
#include <openvino/op/shape_of.hpp>

#include <algorithm>
#include <array>
#include <numbers>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/affine.h"
#include "lower/axes.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using namespace ov::op;

/// Each element is `step * (code - zero) + minimum`.
struct Levels {
    Value codes;
    Value step;
    std::optional<Value> minimum;
};

Levels nearest_levels(const Value& x, const formats::Affine& affine) {
    const auto zero = static_cast<float>(affine.zero);
    const auto last = static_cast<float>((1 << affine.bits) - 1);
    const auto codes = [&](const Value& values, const Value& step) {
        const Value divisor = select(equal(step, scalar(0)), scalar(1), step);
        return minimum(make<v0::Floor>(values / divisor + scalar(zero + 0.5F)), scalar(last));
    };
    const Value blocks = reshape(x, integers({-1, affine.group}));
    const Value high = make<v1::ReduceMax>(blocks, integers({1}), /*keep_dims=*/true);
    const Value low = make<v1::ReduceMin>(blocks, integers({1}), /*keep_dims=*/true);
    if (affine.has_minimum) {
        const Value step = (high - low) / scalar(last);
        return {codes(blocks - low, step), step, low};
    }
    // The element of the greatest magnitude gets level 0. With 8 bits it gets the one above or the last, as
    // steps are positive.
    const Value step = affine.bits == 8 ? maximum(high, low * scalar(-1)) / scalar(zero - 1)
                                        : select(less(high + low, scalar(0)), low, high) / scalar(-zero);
    return {codes(blocks, step), step, std::nullopt};
}

/// Turns the bytes of signed numbers into those with a zero of 128, and back.
Value flip_sign_bit(const Value& bytes) {
    return make<v1::FloorMod>(bytes + scalar(128), scalar(256));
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
    const auto [codes, step, least] = nearest_levels(x, affine);
    const Value scaled = (codes - scalar(static_cast<float>(affine.zero))) * step;
    return reshape(least ? scaled + *least : scaled, make<v3::ShapeOf>(x, ov::element::i32));
}

bool has_plain_blocks(formats::Format format) {
    return format == formats::Format::q8_0 || format == formats::Format::q4_0;
}

EncodedBlocks encode_blocks(const Value& x, formats::Format format) {
    const Levels levels = nearest_levels(x, formats::affine(format));
    const std::vector<Value> halves = split(levels.codes, 1, 2);
    const Value bytes =
        format == formats::Format::q8_0 ? flip_sign_bit(levels.codes) : halves[0] + halves[1] * scalar(16);
    const Value whole = make<v1::Pad>(bytes, integers({0, 2}), integers({0, 0}), PadMode::CONSTANT);
    return {converted(whole, ov::element::u8), converted(levels.step, ov::element::f16)};
}

Value decode_blocks(const EncodedBlocks& blocks, formats::Format format) {
    const Value end = integers({static_cast<std::int32_t>(formats::info(format).block_bytes)});
    const Value bytes = to_f32(slice(blocks.bytes, 1, integers({2}), end));
    const Value high = make<v0::Floor>(bytes * scalar(0x1p-4F));
    const Value codes =
        format == formats::Format::q8_0 ? flip_sign_bit(bytes) : concat({bytes - high * scalar(16), high}, 1);
    return (codes - scalar(static_cast<float>(formats::affine(format).zero))) * to_f32(blocks.scales);
}

}  // namespace ggml_openvino::device
