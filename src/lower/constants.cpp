#include "lower/constants.h"

#include <openvino/core/parallel.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/reduce_sum.hpp>
#include <openvino/op/reshape.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <vector>

#include "graph/geometry.h"
#include "kernels/affine.h"
#include "kernels/fp4_blocks.h"
#include "kernels/rows.h"
#include "lower/axes.h"
#include "lower/call.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;
using graph::TensorId;
using kernels::Format;
using kernels::View;

template <typename... Sizes>
ov::Shape shape_of(Sizes... sizes) {
    return {static_cast<std::size_t>(sizes)...};
}

/// Packs the view's elements into a constant of a scalar format, which comes as f32 or i32.
Value copied(const View& view, Format format, const ov::Shape& shape) {
    ov::Tensor elements(element_type(format), shape);
    const graph::Layout packed = graph::Layout::packed(view.ne, 1, kernels::info(format).block_bytes);
    kernels::copy(kernels::this_thread(), view,
                  {static_cast<std::byte*>(elements.data()), format, packed.ne, packed.nb});
    const Value constant = make<v0::Constant>(elements);
    return !is_native(format) ? to_real(constant) : constant;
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
    std::array<std::uint8_t, std::size_t{2} * kernels::fp4_zero> bits{};
    for (std::uint8_t i = 0; i < 16; ++i) {
        bits[kernels::fp4_codes.at[i]] = i;
    }
    return bits;
}();

ov::element::Type code_type(const kernels::Affine& affine, const Options& options) {
    if (affine.fp4 && options.has_fp4) {
        return ov::element::f4e2m1;
    }
    return affine.bits <= 2 ? ov::element::u2 : affine.bits <= 4 ? ov::element::u4 : ov::element::u8;
}

Matrix compressed(const View& view, const Options& options) {
    const kernels::Affine& affine = kernels::affine(view.format);
    const ov::element::Type type = code_type(affine, options);
    const auto pack_row = type.bitwidth() == 2 ? pack<2> : type.bitwidth() == 4 ? pack<4> : pack<8>;
    const std::int64_t columns = view.ne[0];
    const std::int64_t rows = view.ne[1];
    const std::int64_t groups = columns / affine.group;
    // Codes that are all positive would magnify the error of rounded activations. The minimums make up for
    // a zero in their middle.
    const int zero = affine.has_minimum ? 1 << (affine.bits - 1) : affine.zero;

    ov::Tensor codes(type, shape_of(rows, groups, affine.group));
    ov::Tensor scales(ov::element::f32, shape_of(rows, groups, 1));
    ov::Tensor minimums(ov::element::f32, shape_of(rows, affine.has_minimum ? groups : 1));
    const auto row_bytes = static_cast<std::int64_t>(codes.get_byte_size()) / rows;
    ov::parallel_for(rows, [&](std::int64_t row) {
        std::vector<std::uint8_t> unpacked(static_cast<std::size_t>(columns));
        float* scale = scales.data<float>() + row * groups;
        float* minimum = affine.has_minimum ? minimums.data<float>() + row * groups : nullptr;
        kernels::split(view.format, view.row(row), columns, unpacked.data(), scale, minimum);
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

    Value centred = to_real(make<v0::Constant>(codes));
    if (!type.is_real()) {
        centred = centred - to_real(v0::Constant::create(ov::element::u8, {1, 1, 1}, {zero}));
    }
    const Value shape = integers({static_cast<std::int32_t>(rows), static_cast<std::int32_t>(columns)});
    return {reshape(centred * make<v0::Constant>(scales), shape),
            affine.has_minimum ? std::optional(make<v0::Constant>(minimums)) : std::nullopt, affine.group};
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

Value Matrix::times(const Value& x) const {
    if (!minimums) {
        return dot_each(x, scaled);
    }
    const std::size_t rank = x.get_partial_shape().size();
    const Value sums =
        make<v1::ReduceSum>(reshape_inner(x, rank, {groups_of(*minimums), group}), integers({-1}));
    return dot_each(x, scaled) + dot_each(sums, *minimums);
}

Value Matrix::rows(const Value& ids) const {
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

bool Constants::has(TensorId tensor) {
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

View Constants::view_of(TensorId tensor) {
    View view{.format = format_of(graph_[tensor])};
    for (int axis = 0; axis < 4; ++axis) {
        view.ne[static_cast<std::size_t>(axis)] = assumptions_.fix({tensor, axis});
        view.nb[static_cast<std::size_t>(axis)] = assumptions_.fix({tensor, 4 + axis});
    }
    // Views have no const form. These are only read.
    view.data = const_cast<std::byte*>(options_.weights(graph_[tensor].root)) +
                assumptions_.fix({tensor, graph::Layout::offset_field});
    return view;
}

Value Constants::dense(TensorId tensor) {
    if (!dense_.contains(tensor)) {
        const View view = view_of(tensor);
        dense_[tensor] = copied(view, value_format(graph_[tensor]),
                                shape_of(view.ne[3], view.ne[2], view.ne[1], view.ne[0]));
    }
    return dense_.at(tensor);
}

const Matrix& Constants::matrix(TensorId tensor, std::int64_t i2, std::int64_t i3) {
    const std::tuple key{tensor, i2, i3};
    if (!matrices_.contains(key)) {
        View view = view_of(tensor);
        view.data = view.row(0, i2, i3);
        view.ne[2] = view.ne[3] = 1;
        if (kernels::info(view.format).block_elements > 1) {
            matrices_.emplace(key, compressed(view, options_));
        } else {
            const bool stays =
                view.format == Format::f8_e4m3 || (view.format == Format::f16 && options_.has_f16);
            const Format format = stays ? view.format : Format::f32;
            matrices_.emplace(key, Matrix{copied(view, format, shape_of(view.ne[1], view.ne[0]))});
        }
    }
    return matrices_.at(key);
}

}  // namespace ggml_openvino::lower
