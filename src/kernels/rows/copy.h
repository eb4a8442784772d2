#pragma once

// The kernels that move elements, converting their format at most: copies, concatenation, and gathering and
// scattering rows.

#include "kernels/parallel/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// ggml's CPY: the views hold equally many elements, which are taken in order whatever the shapes.
void copy(const Machine& machine, const View& from, const View& to);

/// ggml's CONCAT: `to` gets `first` and then, along the axis, `second`.
void concat(const Machine& machine, const View& first, const View& second, int axis, const View& to);

/// ggml's GET_ROWS. `ids` is i32. Throws if an id names no row.
void get_rows(const Machine& machine, const View& from, const View& ids, const View& to);

/// Whether the view is the very memory of the f32 rows that `get_rows` would gather, in their order and
/// packed.
bool holds_rows(const View& view, const View& from, const View& ids);

/// ggml's SET_ROWS. `ids` is i32 or i64. Throws if an id names no row.
void set_rows(const Machine& machine, const View& from, const View& ids, const View& to);

}  // namespace ggml_openvino::kernels
