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

/// A matrix's constants while they are being filled.
class Planes {
public:
    Planes(const WeightForm& form, const ov::Shape& shape) : form_(form), shape_(shape) {
        ov::Shape grouped = shape_;
        const auto group = static_cast<std::size_t>(form.affine.group);
        if (group < shape_.back()) {
            grouped.back() /= group;
            grouped.push_back(group);
        }
        codes_ = ov::Tensor(form.codes, grouped);
        grouped.back() = 1;
        scales_ = ov::Tensor(form.scales, grouped);
        if (form.has_minimums() || form.zero == Zero::fractional || form.zero == Zero::whole) {
            offsets_ = ov::Tensor(form.scales, grouped);
        }
    }

    void put(std::size_t index, const RowParts& row) {
        const std::size_t bits = form_.codes.bitwidth();
        (bits == 2   ? pack<2>
         : bits == 4 ? pack<4>
                     : pack<8>)(row.codes, static_cast<std::uint8_t*>(codes_.data()) +
                                               index * row.codes.size() * bits / 8);
        put(index, row.scales, scales_);
        if (offsets_) {
            put(index, row.offsets, offsets_);
        }
    }

    [[nodiscard]] Compressed spelled() const {
        using ov::op::v0::Constant;
        const auto real = [&](const Value& x) { return converted(x, form_.scales); };
        Value centred = real(make<Constant>(codes_));
        if (form_.zero == Zero::one) {
            centred =
                centred - real(Constant::create(ov::element::u8, ov::Shape(codes_.get_shape().size(), 1),
                                                {form_.centre()}));
        } else if (form_.zero == Zero::whole) {
            centred = centred - real(Constant::create(form_.codes, offsets_.get_shape(),
                                                      Constant(offsets_).cast_vector<std::uint8_t>()));
        } else if (form_.zero == Zero::fractional) {
            centred = centred - make<Constant>(offsets_);
        }
        Value scaled = centred * make<Constant>(scales_);
        scaled =
            codes_.get_shape() == shape_ ? scaled : reshape(scaled, integers({shape_.begin(), shape_.end()}));
        Compressed made{converted(scaled, ov::element::f32)};
        if (form_.has_minimums()) {
            made.minimums = converted(
                make<Constant>(Constant(offsets_), ov::Shape{shape_[0], offsets_.get_size() / shape_[0]}),
                ov::element::f32);
        }
        return made;
    }

private:
    static void put(std::size_t index, const std::vector<float>& numbers, ov::Tensor& into) {
        const std::size_t size = into.get_element_type().size();
        formats::encode(numbers.data(),
                        {static_cast<std::byte*>(into.data()) + index * numbers.size() * size,
                         size == 2 ? Format::f16 : Format::f32, static_cast<std::int64_t>(size)},
                        std::ssize(numbers));
    }

    const WeightForm& form_;
    ov::Shape shape_;
    ov::Tensor codes_;
    ov::Tensor scales_;
    ov::Tensor offsets_;
};

}  // namespace

Compressed compress(WeightStack stack, const WeightForm& form, WeightUse use) {
    const auto matrices = static_cast<std::size_t>(stack.front().ne[2]);
    const auto rows = static_cast<std::size_t>(rows_of(stack));
    const std::size_t all_rows = rows * static_cast<std::size_t>(form.planes);
    const auto columns = static_cast<std::size_t>(stack.front().ne[0]);
    Planes planes(form, use == WeightUse::experts ? ov::Shape{matrices, all_rows, columns}
                                                  : ov::Shape{all_rows, columns});
    std::size_t first = 0;
    for (const View& view : stack) {
        ov::parallel_for2d(view.ne[2], view.ne[1], [&](std::int64_t matrix, std::int64_t row) {
            const std::size_t index =
                static_cast<std::size_t>(matrix) * all_rows + first + static_cast<std::size_t>(row);
            RowParts parts = take_apart(view, view.row(row, matrix), form);
            if (form.planes == 2) {
                planes.put(index + rows, split_off_high_bits(parts));
            }
            planes.put(index, parts);
        });
        first += static_cast<std::size_t>(view.ne[1]);
    }
    return planes.spelled();
}

Value uncompressed(WeightStack stack, Format format, const ov::Shape& shape) {
    ov::Tensor elements(element_type(format), shape);
    graph::Index all = stack.front().ne;
    all[1] = rows_of(stack);
    View part{static_cast<std::byte*>(elements.data()), format, all,
              graph::Layout::packed(all, 1, formats::info(format).block_bytes).nb};
    for (const View& view : stack) {
        part.ne = view.ne;
        kernels::copy(kernels::this_thread(), view, part);
        part.data = part.row(view.ne[1]);
    }
    const Value constant = make<ov::op::v0::Constant>(elements);
    return format == Format::i32 ? constant : converted(constant, ov::element::f32);
}

}  // namespace ggml_openvino::device
