#pragma once

// What the diagnostic settings show. None of it changes an answer.

#include <memory>

#include "graph/capture.h"

namespace ov {
class InferRequest;
class Model;
}  // namespace ov

namespace ggml_openvino::runtime {

void log_inputs(const graph::Capture& capture);
void log_outputs(const graph::Capture& capture);

// These write to the working directory, and warn if they cannot.
void dump_graph(const graph::Capture& capture);
void dump_model(const graph::Capture& capture, const std::shared_ptr<ov::Model>& model);

/// Adds the times of the request's last run to the profile.
void record_profile(const ov::InferRequest& request);

/// Logs the time for each type of op, and starts afresh.
void log_profile();

}  // namespace ggml_openvino::runtime
