#pragma once

#include <openvino/runtime/compiled_model.hpp>
#include <openvino/runtime/infer_request.hpp>

#include <memory>

#include "graph/capture.h"
#include "lower/interface.h"
#include "runtime/device.h"
#include "runtime/exchange.h"

namespace ggml_openvino::runtime {

/// A program's blob, imported for some number of threads, with the memory of one run at a time.
class Instance {
public:
    /// Throws if the model's ports are not those of the graph.
    Instance(const Device& device, ov::CompiledModel model, const graph::Graph& graph,
             const lower::Interface& interface, int threads);

    [[nodiscard]] int threads() const { return threads_; }

    void run(const graph::Capture& capture);

private:
    void infer();

    int threads_;
    int granted_threads_ = 0;  ///< OpenVINO uses no more than there are processors.
    bool profiling_ = false;
    std::unique_ptr<Exchange> exchange_;
    ov::InferRequest request_;
};

}  // namespace ggml_openvino::runtime
