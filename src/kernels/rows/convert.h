#pragma once

// Finding a row in a view, and converting a run of elements from one format to another.

#include <array>
#include <cstdint>

#include "formats/codec.h"
#include "kernels/parallel/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// A row's place along axes 1 to 3.
using RowIndex = std::array<std::int64_t, 3>;

inline RowIndex locate(const View& view, std::int64_t row) {
    return {row % view.ne[1], row / view.ne[1] % view.ne[2], row / view.ne[1] / view.ne[2]};
}

/// Goes on to the next row, without dividing.
inline void advance(const View& view, RowIndex& index) {
    for (std::size_t axis = 0; axis < 3 && ++index[axis] == view.ne[axis + 1]; ++axis) {
        index[axis] = 0;
    }
}

/// The run from element `i0` of a row on. `i0` starts a block.
inline Run run_at(const View& view, std::int64_t i0, std::int64_t i1, std::int64_t i2, std::int64_t i3) {
    const std::int64_t block = i0 == 0 ? 0 : i0 / info(view.format).block_elements;
    return {view.row(i1, i2, i3) + block * view.nb[0], view.format, view.nb[0]};
}

inline bool has_packed_rows(const View& view) {
    return view.nb[0] == info(view.format).block_bytes;
}

/// For packed rows.
inline std::int64_t row_bytes_of(const View& view) {
    return view.ne[0] / info(view.format).block_elements * view.nb[0];
}

inline Run run_of(float* values) {
    return {reinterpret_cast<std::byte*>(values), Format::f32, sizeof(float)};
}

/// Copies `count` elements between formats that `converts` allows, with vector code where runs are packed.
void convert(Isa isa, const Run& from, const Run& to, std::int64_t count);

}  // namespace ggml_openvino::kernels
