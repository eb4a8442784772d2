#pragma once

// A host may have llama.cpp's own OpenVINO backend built in. The plug-in takes its place.

#include "host/abi.h"
#include "host/ggml_library.h"

namespace ggml_openvino::host {

/// Takes another registry of this one's name off ggml's list, and says whether there was one. Both would
/// have a device OPENVINO0, and the host would find the other first.
///
/// Not for use while ggml is constructing that list.
bool displace_in_tree_backend(const GgmlLibrary& ggml, GgmlRegistry* own);

}  // namespace ggml_openvino::host
