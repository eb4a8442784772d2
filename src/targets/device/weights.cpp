// Takes blocks apart into codes, scales and minimums, and spells them as OpenVINO's pattern for compressed
// weights.

#include "targets/device/weights.h"

#include <openvino/core/parallel.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/reduce_sum.hpp>
#include <openvino/op/reshape.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <vector>

#include "formats/affine.h"
#include "formats/fp4_blocks.h"
#include "graph/geometry.h"
#include "kernels/rows/copy.h"
#include "lower/axes.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using namespace ov::op;
using formats::Format;
using graph::TensorId;
using kernels::View;

template <typename... Sizes>
ov::Shape dimensions(Sizes... sizes) {
    return {static_cast<std::size_t>(sizes)...};
}

/// Packs the view's elements into a constant of a scalar format, which comes as f32 or i32.
Value copied(const View& view, Format format, const ov::Shape& shape) {
    ov::Tensor elements(element_type(format), shape);
    const graph::Layout packed = graph::Layout::packed(view.ne, 1, formats::info(format).block_bytes);
    kernels::copy(kernels::this_thread(), view,
                  {static_cast<std::byte*>(elements.data()), format, packed.ne, packed.nb});
    const Value constant = make<v0::Constant>(elements);
    return format == Format::f32 || format == Format::i32 ? constant : to_f32(constant);
}

/// The first code goes in the lowest bits.
template <std::size_t bits>
void pack(std::span<const std::uint8_t> codes, std::uint8_t* bytes) {
    constexpr std::size_t per_byte = 8 / bits;
    for (std::size_t i = 0; i < codes.size() / per_byte; ++i) {
        unsigned byte = 0;
        for (std::size_t j = 0; j < per_byte; ++j) {
            byte |= unsigned{codes[i * per_byte + j]} << (j * bits);
        }
        bytes[i] = static_cast<std::uint8_t>(byte);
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

ov::element::Type code_type(const formats::Affine& affine, const Capabilities& capabilities) {
    if (affine.fp4 && capabilities.fp4) {
        return ov::element::f4e2m1;
    }
    return affine.bits <= 2 ? ov::element::u2 : affine.bits <= 4 ? ov::element::u4 : ov::element::u8;
}

ConstantMatrix compressed(const View& view, const Capabilities& capabilities) {
    const formats::Affine& affine = formats::affine(view.format);
    const ov::element::Type type = code_type(affine, capabilities);
    const auto pack_row = type.bitwidth() == 2 ? pack<2> : type.bitwidth() == 4 ? pack<4> : pack<8>;
    const std::int64_t columns = view.ne[0];
    const std::int64_t rows = view.ne[1];
    const std::int64_t groups = columns / affine.group;
    // Codes that are all positive would magnify the error of rounded activations. The minimums make up for
    // a zero in their middle.
    const int zero = affine.has_minimum ? 1 << (affine.bits - 1) : affine.zero;

    ov::Tensor codes(type, dimensions(rows, groups, affine.group));
    ov::Tensor scales(ov::element::f32, dimensions(rows, groups, 1));
    ov::Tensor minimums(ov::element::f32, dimensions(rows, affine.has_minimum ? groups : 1));
    const auto row_bytes = static_cast<std::int64_t>(codes.get_byte_size()) / rows;
    ov::parallel_for(rows, [&](std::int64_t row) {
        std::vector<std::uint8_t> unpacked(static_cast<std::size_t>(columns));
        float* scale = scales.data<float>() + row * groups;
        float* minimum = affine.has_minimum ? minimums.data<float>() + row * groups : nullptr;
        formats::split(view.format, view.row(row), columns, unpacked.data(), scale, minimum);
        if (type.is_real()) {
            std::ranges::transform(unpacked, unpacked.begin(),
                                   [](std::uint8_t code) { return e2m1_bits[code]; });
            std::for_each_n(scale, groups, [](float& half) {
                half = std::min(2 * half, std::numeric_limits<float>::max());
            });
        }
        pack_row(unpacked, static_cast<std::uint8_t*>(codes.data()) + row * row_bytes);
        for (std::int64_t group = 0; minimum != nullptr && group < groups; ++group) {
            minimum[group] += scale[group] * static_cast<float>(zero - affine.zero);
        }
    });

    Value centred = to_f32(make<v0::Constant>(codes));
    if (!type.is_real()) {
        centred = centred - to_f32(v0::Constant::create(ov::element::u8, {1, 1, 1}, {zero}));
    }
    const Value shape = integers({static_cast<std::int32_t>(rows), static_cast<std::int32_t>(columns)});
    return {reshape(centred * make<v0::Constant>(scales), shape),
            affine.has_minimum ? std::optional(make<v0::Constant>(minimums)) : std::nullopt, affine.group,
            !capabilities.keeps_nan};
}

/// The format for a matrix of scalars. It holds their values exactly, and the device takes it.
Format narrowest_for(Format format, const Capabilities& capabilities) {
    if (format == Format::i32 || (format == Format::f8_e4m3 && capabilities.fp8)) {
        return format;
    }
    return (format == Format::f8_e4m3 || format == Format::f16) && capabilities.f16 ? Format::f16
                                                                                    : Format::f32;
}

/// Gives the last of `x`'s first `rank` axes, and all after it, the sizes of `inner`.
Value reshape_inner(const Value& x, std::size_t rank, const std::vector<std::int32_t>& inner) {
    std::vector<std::int32_t> pattern(rank - 1);
    pattern.insert(pattern.end(), inner.begin(), inner.end());
    return make<v1::Reshape>(x, integers(pattern), /*special_zero=*/true);
}

std::int32_t groups_of(const Value& minimums) {
    return static_cast<std::int32_t>(minimums.get_shape()[1]);
}

}  // namespace

Value ConstantMatrix::times(const Value& x) const {
    if (!minimums) {
        return drops_nan ? dot_each(x, scaled) + zero_or_nan(x, {-1}) : dot_each(x, scaled);
    }
    const std::size_t rank = x.get_partial_shape().size();
    const Value sums =
        make<v1::ReduceSum>(reshape_inner(x, rank, {groups_of(*minimums), group}), integers({-1}));
    return dot_each(x, scaled) + dot_each(sums, *minimums);
}

Value ConstantMatrix::rows(const Value& ids) const {
    Value chosen = gather(scaled, ids, 0);
    if (!minimums) {
        return chosen;
    }
    const std::size_t rank = chosen.get_partial_shape().size();
    const std::int32_t groups = groups_of(*minimums);
    const Value whole =
        reshape_inner(chosen, rank, {groups, group}) + unsqueeze(gather(*minimums, ids, 0), {-1});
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
        dense_[tensor] = copied(view, value_format(graph_[tensor]),
                                dimensions(view.ne[3], view.ne[2], view.ne[1], view.ne[0]));
    }
    return dense_.at(tensor);
}

const ConstantMatrix& Weights::matrix(TensorId tensor, std::int64_t i2, std::int64_t i3) {
    const std::tuple key{tensor, i2, i3};
    if (!matrices_.contains(key)) {
        View view = view_of(tensor);
        view.data = view.row(0, i2, i3);
        view.ne[2] = view.ne[3] = 1;
        if (formats::info(view.format).block_elements > 1) {
            matrices_.emplace(key, compressed(view, capabilities_));
        } else {
            const Format format = narrowest_for(view.format, capabilities_);
            matrices_.emplace(key, ConstantMatrix{copied(view, format, dimensions(view.ne[1], view.ne[0]))});
        }
    }
    return matrices_.at(key);
}

}  // namespace ggml_openvino::device
