#pragma once

// The built plug-in, loaded and driven as llama.cpp does it.

#include <ggml-backend.h>
#include <nlohmann/json.hpp>

#include <memory>
#include <string>

#include "rig/built_graph.h"

namespace ggml_openvino::rig {

/// The built plug-in's device, loaded as llama.cpp loads it, with no disk cache.
ggml_backend_dev_t plugin_device();

nlohmann::json plugin_counters();

/// What ggml's logger has been given since the last call.
std::string take_log();

struct Outcome {
    ggml_status status = GGML_STATUS_FAILED;
    Results results;
    std::vector<std::int32_t> last_integers;
    std::shared_ptr<GraphBuilder> buffers;  ///< A device's programs last as long as their weights.
    int ops = 0;                            ///< Nodes that are not views.
    int ops_in_plugin = 0;                  ///< By the plug-in's own count.
    int ops_passed_on = 0;                  ///< Those that it has given to ggml's CPU backend.
};

/// Runs the spec through ggml's scheduler, with its lasting tensors and all that it supports on the
/// plug-in.
Outcome run_in_plugin(const GraphSpec& spec, int threads = 2);

}  // namespace ggml_openvino::rig
