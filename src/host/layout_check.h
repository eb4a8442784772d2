#pragma once

// Holds abi.h against a host, before the host is given any object of ours. The host's constructors make what
// we read, and its accessors must find each slot and field of what we make.

#include "host/host.h"

namespace ggml_openvino::host {

/// Throws an Error that names the first layout that differs.
void check_layouts(const Host& host);

}  // namespace ggml_openvino::host
