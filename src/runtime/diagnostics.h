#pragma once

// What the diagnostic settings show. None of it changes an answer.

#include <chrono>
#include <memory>
#include <optional>
#include <string_view>

#include "graph/capture.h"

namespace ov {
class InferRequest;
class Model;
}  // namespace ov

namespace ggml_openvino::runtime {

void log_inputs(const graph::Capture& capture);
void log_outputs(const graph::Capture& capture);

// These write to the working directory, and warn if they cannot.
void dump_graph(const graph::Capture& capture, const Digest& key);
void dump_model(const std::shared_ptr<ov::Model>& model, const Digest& key);

/// Adds the times of the request's last run to the profile.
void record_profile(const ov::InferRequest& request);

/// How the name of a node starts if it adds its own times instead.
inline constexpr std::string_view self_profiled = "kernels.";

/// Adds the time for which it lives to the profile, if the settings ask for one.
class ProfiledKernel {
public:
    explicit ProfiledKernel(std::string_view label);
    ~ProfiledKernel();
    ProfiledKernel(const ProfiledKernel&) = delete;
    ProfiledKernel& operator=(const ProfiledKernel&) = delete;

private:
    std::string_view label_;
    std::optional<std::chrono::steady_clock::time_point> start_;
};

/// Logs the time for each type of op, and starts afresh.
void log_profile();

}  // namespace ggml_openvino::runtime
