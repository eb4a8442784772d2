#pragma once

// A fused op runs kernels that depend on the device and its driver, most of which we have never seen compute.
// So each is tried on the user's own device before the first model that needs it. The verdict is a
// capability.

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "graph/graph.h"
#include "runtime/device.h"
#include "runtime/proof/verdicts.h"
#include "targets/device/capabilities.h"
#include "targets/device/trial_cases.h"

namespace ggml_openvino::device {

/// The greatest difference between the two forms, as a share of the plain form's largest value. Throws if the
/// device cannot run the case.
float run_trial(const runtime::Device& device, const TrialCase& trial);

/// Any thread may call.
class Trials {
public:
    Trials(const runtime::Device& device, const Capabilities& hoped, const Settings& settings)
        : device_(device), hoped_(hoped), settings_(settings) {}

    /// Without the fused ops that have failed, and those that the graph has no use for.
    Capabilities capabilities_for(const graph::Graph& graph);

    /// The plugin has not fused this graph's attention, so that must be plain from now on.
    void reject_attention(const graph::Graph& graph);

private:
    runtime::Verdicts& verdicts();
    bool passes(std::string_view name, TrialCase (*make_case)(const Capabilities&));

    const runtime::Device& device_;
    Capabilities hoped_;
    const Settings& settings_;
    std::mutex mutex_;
    std::optional<runtime::Verdicts> verdicts_;
    std::map<std::string_view, bool> settled_;  ///< In this process.
};

}  // namespace ggml_openvino::device
