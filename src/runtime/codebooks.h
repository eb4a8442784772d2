#pragma once

#include "host/host.h"

namespace ggml_openvino::runtime {

/// Gives the kernels the host's codebooks. Until then the IQ formats are refused.
void learn_codebooks(const host::Host& host);

}  // namespace ggml_openvino::runtime
