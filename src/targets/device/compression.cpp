// Each row is taken apart into codes, scales and minimums, which are then put as the form wants them.

#include "targets/device/compression.h"

#include <openvino/core/parallel.hpp>
#include <openvino/op/constant.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "formats/codec.h"
#include "formats/fp4_blocks.h"
#include "graph/strided_layout.h"
#include "kernels/rows/copy.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using formats::Format;
using kernels::View;
using Zero = WeightForm::Zero;

/// One row, in the terms of `formats::Affine`. Where the form has a zero for each group, `offsets` are those,
/// and otherwise the minimums.
struct RowParts {
    RowParts(std::size_t columns, std::size_t groups) : codes(columns), scales(groups), offsets(groups) {}

    [[nodiscard]] std::span<std::uint8_t> codes_of(std::size_t group) {
        const std::size_t size = codes.size() / scales.size();
        return std::span(codes).subspan(group * size, size);
    }

    std::vector<std::uint8_t> codes;
    std::vector<float> scales;
    std::vector<float> offsets;
};

/// Rounds to the nearest level. With minimums, 0 is one of the levels, so that they can become whole zeros.
void requantize(std::span<const float> values, const formats::Affine& affine, RowParts& row) {
    const auto last = static_cast<float>((1 << affine.bits) - 1);
    const auto size = static_cast<std::size_t>(affine.group);
    for (std::size_t group = 0; group < row.scales.size(); ++group) {
        const std::span own = values.subspan(group * size, size);
        const float low = std::min(std::ranges::min(own), 0.0F);
        const float high = std::max(std::ranges::max(own), 0.0F);
        auto zero = static_cast<float>(affine.zero);
        // Without them, the element of the greatest magnitude gets level 0, which has no opposite.
        const float scale = affine.has_minimum ? (high - low) / last : (high > -low ? high : low) / -zero;
        const float inverse = scale != 0 ? 1 / scale : 0;
        zero = affine.has_minimum ? std::round(-low * inverse) : zero;
        row.scales[group] = scale;
        row.offsets[group] = zero;
        std::ranges::transform(own, row.codes_of(group).begin(), [&](float value) {
            return static_cast<std::uint8_t>(std::clamp(value * inverse + zero + 0.5F, 0.0F, last));
        });
    }
}

void turn_minimums_into_zeros(const formats::Affine& affine, RowParts& row) {
    // Beyond this, f16 cannot tell one code from the next once the zero is taken off.
    constexpr float largest_zero = 2048;
    for (std::size_t group = 0; group < row.scales.size(); ++group) {
        const float minimum = row.offsets[group];
        row.offsets[group] =
            static_cast<float>(affine.zero) - (minimum != 0 ? minimum / row.scales[group] : 0);
        if (std::abs(row.offsets[group]) > largest_zero) {
            // The group is as good as constant.
            std::ranges::fill(row.codes_of(group), 0);
            row.scales[group] = -minimum;
            row.offsets[group] = 1;
        }
    }
}

/// From an FP4 format's code back to the bits of its E2M1 number.
constexpr auto e2m1_bits = [] {
    std::array<std::uint8_t, std::size_t{2} * formats::fp4_zero> bits{};
    for (std::uint8_t i = 0; i < 16; ++i) {
        bits[formats::fp4_codes.at[i]] = i;
    }
    return bits;
}();

RowParts take_apart(const View& view, std::byte* blocks, const WeightForm& form) {
    const formats::Affine& affine = form.affine;
    RowParts row(static_cast<std::size_t>(view.ne[0]), static_cast<std::size_t>(view.ne[0] / affine.group));
    if (form.requantized) {
        std::vector<float> values(row.codes.size());
        formats::decode({blocks, view.format, view.nb[0]}, values.data(), view.ne[0]);
        requantize(values, affine, row);
    } else {
        formats::split(view.format, blocks, view.ne[0], row.codes.data(), row.scales.data(),
                       row.offsets.data());
    }
    if (form.zero == Zero::fractional) {
        turn_minimums_into_zeros(affine, row);
    } else if (form.has_minimums()) {
        std::ranges::transform(row.offsets, row.scales, row.offsets.begin(), [&](float minimum, float scale) {
            return (minimum + scale * static_cast<float>(form.centre() - affine.zero)) *
                   static_cast<float>(affine.group);
        });
    }
    if (form.codes.is_real()) {
        std::ranges::transform(row.codes, row.codes.begin(),
                               [](std::uint8_t code) { return e2m1_bits[code]; });
        std::ranges::for_each(
            row.scales, [](float& half) { half = std::min(2 * half, std::numeric_limits<float>::max()); });
    } else if (form.zero == Zero::none) {
        std::ranges::for_each(row.codes, [centre = static_cast<std::uint8_t>(form.centre())](
                                             std::uint8_t& code) { code -= centre; });
    }
    return row;
}

/// Leaves the low four bits of each code in the row, and returns the others as a row of their own.
RowParts split_off_high_bits(RowParts& low) {
    RowParts high = low;
    std::ranges::for_each(high.codes, [](std::uint8_t& code) { code >>= 4U; });
    for (std::size_t group = 0; group < low.scales.size(); ++group) {
        high.scales[group] *= 16;
        high.offsets[group] = (low.offsets[group] - 8) / 16;
        low.offsets[group] = 8;
    }
    return high;
}

/// The first code goes in the lowest bits.
template <std::size_t bits>
void pack(std::span<const std::uint8_t> codes, std::uint8_t* bytes) {
    constexpr std::size_t per_byte = 8 / bits;
    for (std::size_t i = 0; i < codes.size() / per_byte; ++i) {
        unsigned byte = 0;
        for (std::size_t j = 0; j < per_byte; ++j) {
            byte |= (codes[i * per_byte + j] & ((1U << bits) - 1)) << (j * bits);
        }
        bytes[i] = static_cast<std::uint8_t>(byte);
    }
}

std::int64_t rows_of(WeightStack stack) {
    return std::transform_reduce(stack.begin(), stack.end(), std::int64_t{0}, std::plus{},
                                 [](const View& view) { return view.ne[1]; });
}

void put_numbers(std::size_t row, const std::vector<float>& numbers, ov::Tensor& into) {
    const std::size_t size = into.get_element_type().size();
    formats::encode(numbers.data(),
                    {static_cast<std::byte*>(into.data()) + row * numbers.size() * size,
                     size == 2 ? Format::f16 : Format::f32, static_cast<std::int64_t>(size)},
                    std::ssize(numbers));
}

void put_row(std::size_t index, const RowParts& row, std::vector<ov::Tensor>& arrays) {
    const std::size_t bits = arrays[0].get_element_type().bitwidth();
    (bits == 2   ? pack<2>
     : bits == 4 ? pack<4>
                 : pack<8>)(row.codes, static_cast<std::uint8_t*>(arrays[0].data()) +
                                           index * row.codes.size() * bits / 8);
    put_numbers(index, row.scales, arrays[1]);
    if (arrays.size() > 2) {
        put_numbers(index, row.offsets, arrays[2]);
    }
}

void compress(WeightStack stack, const WeightForm& form, std::vector<ov::Tensor>& arrays) {
    const auto rows = static_cast<std::size_t>(rows_of(stack));
    const std::size_t all_rows = rows * static_cast<std::size_t>(form.planes);
    std::size_t first = 0;
    for (const View& view : stack) {
        ov::parallel_for2d(view.ne[2], view.ne[1], [&](std::int64_t matrix, std::int64_t row) {
            const std::size_t index =
                static_cast<std::size_t>(matrix) * all_rows + first + static_cast<std::size_t>(row);
            RowParts parts = take_apart(view, view.row(row, matrix), form);
            if (form.planes == 2) {
                put_row(index + rows, split_off_high_bits(parts), arrays);
            }
            put_row(index, parts, arrays);
        });
        first += static_cast<std::size_t>(view.ne[1]);
    }
}

/// Rows share bytes there, so they cannot be packed as they are made.
void pack_whole_zeros(const ov::Tensor& numbers, ov::Tensor& codes) {
    std::vector<std::uint8_t> zeros = ov::op::v0::Constant(numbers).cast_vector<std::uint8_t>();
    zeros.resize(2 * codes.get_byte_size());
    pack<4>(zeros, static_cast<std::uint8_t*>(codes.data()));
}

void convert(WeightStack stack, Format format, ov::Tensor& elements) {
    graph::Index all = stack.front().ne;
    all[1] = rows_of(stack);
    View part{static_cast<std::byte*>(elements.data()), format, all,
              graph::Layout::packed(all, 1, formats::info(format).block_bytes).nb};
    for (const View& view : stack) {
        part.ne = view.ne;
        kernels::copy(kernels::this_thread(), view, part);
        part.data = part.row(view.ne[1]);
    }
}

Value as_value(const Value& numbers) {
    return numbers.get_element_type() == ov::element::i32 ? numbers : converted(numbers, ov::element::f32);
}

/// The format for a matrix of scalars. The device takes it, and it holds their values as exactly as the
/// device will.
Format narrowest_for(Format format, const Capabilities& capabilities) {
    if (format == Format::i32 || (format == Format::f8_e4m3 && capabilities.fp8)) {
        return format;
    }
    const bool fits_f16 = format == Format::f8_e4m3 || format == Format::f16;
    return capabilities.computes_in_f16 || (fits_f16 && capabilities.f16) ? Format::f16 : Format::f32;
}

}  // namespace

MatrixForm::MatrixForm(WeightStack stack, WeightUse use, const Capabilities& capabilities)
    : plain_(narrowest_for(stack.front().format, capabilities)) {
    const View& first = stack.front();
    if (is_compressed(first.format, use, capabilities)) {
        form_ = WeightForm::of(first.format, first.ne[0], use, capabilities);
    }
    shape_ = {static_cast<std::size_t>(rows_of(stack) * (form_ ? form_->planes : 1)),
              static_cast<std::size_t>(first.ne[0])};
    if (use == WeightUse::experts) {
        shape_.insert(shape_.begin(), static_cast<std::size_t>(first.ne[2]));
    }
    if (!form_) {
        arrays_ = {{element_type(plain_), shape_}};
        return;
    }
    ov::Shape grouped = shape_;
    const auto group = static_cast<std::size_t>(form_->affine.group);
    if (group < shape_.back()) {
        grouped.back() /= group;
        grouped.push_back(group);
    }
    arrays_.push_back({form_->codes, grouped});
    grouped.back() = 1;
    arrays_.push_back({form_->scales, grouped});
    if (form_->has_minimums()) {
        arrays_.push_back({form_->scales, {shape_[0], ov::shape_size(grouped) / shape_[0]}});
    } else if (form_->zero == Zero::fractional || form_->zero == Zero::whole) {
        arrays_.push_back({form_->zero == Zero::whole ? form_->codes : form_->scales, grouped});
    }
}

std::vector<ov::Tensor> MatrixForm::filled(WeightStack stack, const Allocate& allocate) const {
    std::vector<ov::Tensor> made;
    made.reserve(arrays_.size());
    for (const auto& [type, shape] : arrays_) {
        made.push_back(allocate(type, shape));
    }
    if (!form_) {
        convert(stack, plain_, made[0]);
    } else if (form_->zero == Zero::whole) {
        std::vector wide{made[0], made[1], ov::Tensor(form_->scales, arrays_[2].shape)};
        compress(stack, *form_, wide);
        pack_whole_zeros(wide[2], made[2]);
    } else {
        compress(stack, *form_, made);
    }
    return made;
}

Compressed MatrixForm::spelled(const std::vector<Value>& arrays) const {
    if (!form_) {
        return {as_value(arrays[0])};
    }
    const ov::element::Type type = form_->scales;
    Value centred = converted(arrays[0], type);
    if (form_->zero == Zero::one) {
        const ov::Shape single(arrays_[0].shape.size(), 1);
        centred = centred -
                  converted(ov::op::v0::Constant::create(ov::element::u8, single, {form_->centre()}), type);
    } else if (form_->zero != Zero::none) {
        centred = centred - converted(arrays[2], type);
    }
    Value scaled = centred * arrays[1];
    scaled = arrays_[0].shape == shape_ ? scaled : reshape(scaled, integers({shape_.begin(), shape_.end()}));
    Compressed made{as_value(scaled)};
    if (form_->has_minimums()) {
        made.minimums = as_value(arrays[2]);
    }
    return made;
}

Value uncompressed(WeightStack stack, Format format, const ov::Shape& shape) {
    ov::Tensor elements(element_type(format), shape);
    convert(stack, format, elements);
    return as_value(make<ov::op::v0::Constant>(elements));
}

}  // namespace ggml_openvino::device
