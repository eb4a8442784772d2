#pragma once

// Graphs as people read them. Tensor names appear here and nowhere else.

#include <span>
#include <string>
#include <string_view>

#include "graph/capture.h"
#include "graph/guard.h"

namespace ggml_openvino::graph {

std::string_view name(Role role);

/// "ADD(f32, f16) -> f32"
std::string describe(const Signature& signature);

/// "t7 'inp_pos' i32 [5, 1, 1, 1]"
std::string describe(TensorId id, const Capture& capture);

/// One line that lets a person tell one graph from another.
std::string summarize(const Capture& capture);

/// Why a guard does not hold: "ne[1] of t7 'embd' is 5, not 1".
std::string explain(const Guard& guard, const Geometry& geometry, const Bindings& bindings = {});

/// Every tensor and node, a line each.
std::string dump(const Capture& capture);

}  // namespace ggml_openvino::graph
