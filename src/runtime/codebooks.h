#pragma once

namespace ggml_openvino::runtime {

/// Gives the kernels the host's codebooks. Until then the IQ formats are refused.
void learn_codebooks();

}  // namespace ggml_openvino::runtime
