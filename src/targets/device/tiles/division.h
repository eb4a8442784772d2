#pragma once

// An NPU's compiler takes minutes for a whole model, and again for each size. So a model's split is divided
// into pieces that repeat from layer to layer, and that have tiles where they can.
//
// The device gets the matmuls, attention, and the ops next to them. ggml's CPU backend gets the rest: writes
// to state, scans, and moves of rows, all of which depend on how a server's slots stand.

#include <vector>

#include "graph/capture.h"
#include "runtime/target.h"

namespace ggml_openvino::device {

/// As in `runtime::Target`. A graph with no matmul on weights is not cut.
std::vector<runtime::Segment> divide(const graph::Capture& capture);

}  // namespace ggml_openvino::device
