#pragma once

#include "host/abi.h"
#include "host/library.h"

namespace ggml_openvino::host {

/// Takes another registry of this one's name off ggml's list, and says whether there was one. Both would
/// have a device OPENVINO0, and the host would find the other first.
///
/// Not for use while ggml is constructing that list.
bool displace_rival(const Library& ggml, Registry* own);

}  // namespace ggml_openvino::host
