#pragma once

#include "kernels/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// Whether the kernels below can turn one format into the other: equal formats, a real format to a
/// writable one, or between f32 and i32.
bool converts(Format from, Format to);

/// ggml's CPY: the views hold equally many elements, which are taken in order whatever the shapes.
void copy(const Machine& machine, const View& from, const View& to);

/// ggml's CONCAT: `to` gets `first` and then, along the axis, `second`.
void concatenate(const Machine& machine, const View& first, const View& second, int axis, const View& to);

/// ggml's GET_ROWS. `ids` is i32. Throws if an id names no row.
void get_rows(const Machine& machine, const View& from, const View& ids, const View& to);

/// ggml's SET_ROWS. `ids` is i32 or i64. Throws if an id names no row.
void set_rows(const Machine& machine, const View& from, const View& ids, const View& to);

}  // namespace ggml_openvino::kernels
