#pragma once

// The parts of ROPE's decomposition that a target can use with a rotation or with tables of its own.

#include "lower/lowering.h"
#include "lower/rope.h"

namespace ggml_openvino::lower {

/// For each token, one row: a scaled cosine for each channel, and then a signed sine for each. All nodes with
/// the same parameters and positions share it.
Value cos_sin_table(Lowering& l, const graph::Node& node);

/// OpenVINO fuses the rotation of a head's two halves against each other. So every mode is that, on channels
/// that are put in the order of `Rope::halves` and back. The tables have that order, and the sines of the
/// first half have the opposite sign.
Value rotate_halves(const Value& x, const Rope& rope, const Value& cosines, const Value& sines);

}  // namespace ggml_openvino::lower
