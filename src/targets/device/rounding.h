#pragma once

// A KV cache in a narrow format rounds its rows. A model must round the new ones too, before it attends them.

#include "formats/format.h"
#include "lower/value.h"

namespace ggml_openvino::device {

using lower::Value;

/// What is read back after `x` is stored in f8 or a quantized format, but for the rounding of its scales. So
/// a cache's new rows count for what they will be in later runs. Other formats leave `x` as it is.
Value rounded(const Value& x, formats::Format format);

}  // namespace ggml_openvino::device
