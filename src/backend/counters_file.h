#pragma once

// The file of GGML_OPENVINO_STATS. It is rewritten after each graph, so it is current however the process
// ends, and the plug-in needs neither a thread nor a signal handler for it.

#include "base/settings.h"

namespace ggml_openvino::backend {

/// Settles at load whether the path is this process's. A server that starts one process for each model then
/// keeps it from all of them, also from those that do not overlap in time. Makes no file.
void claim_counters_file(const Settings& settings);

/// A failure is logged once. A pipe or a device is written only `at_the_end` of a stream.
void write_counters_file(const Settings& settings, bool at_the_end);

}  // namespace ggml_openvino::backend
