#pragma once

// ggml answers what it does not expect by aborting, and a vtable that we have laid out wrongly makes it jump
// to nowhere. So whatever we try out on a host runs in a child process, whose death the program survives.

#include <cstddef>
#include <functional>
#include <span>

#include "host/ggml_library.h"

namespace ggml_openvino::host {

using Experiment = std::function<void(std::span<std::byte> findings)>;

/// Whether the experiment returned, rather than throwing, crashing or taking over ten seconds. What it wrote
/// to `findings` arrives in any case. It must use no thread but its own, and whatever else it changes may be
/// lost.
bool run_isolated(const GgmlLibrary& ggml, std::span<std::byte> findings, const Experiment& experiment);

}  // namespace ggml_openvino::host
