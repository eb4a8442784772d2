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

/// The part of each code that does not fit into a nibble, or the upper nibble of each byte.
Value sixteens(const Value& x) {
    return make<v0::Floor>(x * scalar(0x1p-4F));
}

/// [blocks, 32] of 0 or 1 as [blocks, 4] bytes, the lowest bit first.
Value pack_bits(const Value& bits) {
    return squeeze(sum(reshape(bits, integers({-1, 4, 8})) * floats({1, 2, 4, 8, 16, 32, 64, 128}), 2), {2});
}

Value unpack_bits(const Value& bytes) {
    const Value shifts = floats({1, 0x1p-1F, 0x1p-2F, 0x1p-3F, 0x1p-4F, 0x1p-5F, 0x1p-6F, 0x1p-7F});
    const Value shifted = make<v0::Floor>(unsqueeze(bytes, {2}) * shifts);
    return reshape(make<v1::FloorMod>(shifted, scalar(2)), integers({-1, 32}));
}

Value pack_codes(const Value& codes, int bits) {
    if (bits == 8) {
        return flip_sign_bit(codes);
    }
    if (bits == 5) {
        const Value fifth = sixteens(codes);
        return concat({pack_bits(fifth), pack_codes(codes - fifth * scalar(16), 4)}, 1);
    }
    const std::vector<Value> halves = split(codes, 1, 2);
    return halves[0] + halves[1] * scalar(16);
}

/// Those of the bytes of blocks from `first` on.
Value unpack_codes(const Value& blocks, std::int32_t first, int bits) {
    const auto bytes = [&](std::int32_t count) {
        return to_f32(slice(blocks, 1, integers({first}), integers({first + count})));
    };
    if (bits == 8) {
        return flip_sign_bit(bytes(32));
    }
    if (bits == 5) {
        return unpack_bits(bytes(4)) * scalar(16) + unpack_codes(blocks, first + 4, 4);
    }
    const Value both = bytes(16);
    const Value high = sixteens(both);
    return concat({both - high * scalar(16), high}, 1);
}

Value values_of(const Levels& levels, const formats::Affine& affine) {
    const Value scaled = (levels.codes - scalar(static_cast<float>(affine.zero))) * levels.step;
    return levels.minimum ? scaled + *levels.minimum : scaled;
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
    if (!has_plain_blocks(format)) {
        return x;
    }
    const formats::Affine& affine = formats::affine(format);
    return reshape(values_of(nearest_levels(x, affine), affine), make<v3::ShapeOf>(x, ov::element::i32));
}

bool has_plain_blocks(formats::Format format) {
    constexpr std::array<std::string_view, 5> evenly_spaced{"q8_0", "q4_0", "q4_1", "q5_0", "q5_1"};
    return std::ranges::count(evenly_spaced, formats::info(format).name) > 0;
}

std::int32_t factors_in_block(formats::Format format) {
    return formats::affine(format).has_minimum ? 2 : 1;
}

EncodedBlocks encode_blocks(const Value& x, formats::Format format) {
    const auto [codes, step, least] = nearest_levels(x, formats::affine(format));
    const Value bytes =
        make<v1::Pad>(pack_codes(codes, formats::affine(format).bits),
                      integers({0, 2 * factors_in_block(format)}), integers({0, 0}), PadMode::CONSTANT);
    return {converted(bytes, ov::element::u8),
            converted(least ? concat({step, *least}, 1) : step, ov::element::f16)};
}

Value decode_blocks(const EncodedBlocks& blocks, formats::Format format) {
    const formats::Affine& affine = formats::affine(format);
    Levels levels{unpack_codes(blocks.bytes, 2 * factors_in_block(format), affine.bits),
                  to_f32(blocks.factors), std::nullopt};
    if (affine.has_minimum) {
        const std::vector<Value> factors = split(levels.step, 1, 2);
        levels = {levels.codes, factors[0], factors[1]};
    }
    return values_of(levels, affine);
}

}  // namespace ggml_openvino::device
