#pragma once

// ggml does not tell a backend which model a graph belongs to. Where the weights lie in a mapped file, that
// does. The answer is for people, and is no part of any key.

#include <string>

#include "graph/capture.h"

namespace ggml_openvino::runtime {

/// Empty if the model is not a mapped GGUF. It takes about a millisecond.
std::string model_label(const graph::Capture& capture);

}  // namespace ggml_openvino::runtime
