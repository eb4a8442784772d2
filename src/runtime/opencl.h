#pragma once

// The one thing about a GPU that OpenVINO does not tell, though its blobs hold that driver's machine code.

#include <string>

namespace ov {
class RemoteContext;
}  // namespace ov

namespace ggml_openvino::runtime {

/// Empty unless the context is OpenCL's.
std::string opencl_driver_version(const ov::RemoteContext& context);

}  // namespace ggml_openvino::runtime
