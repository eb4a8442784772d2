#pragma once

// Running a model through OpenVINO's infer requests, which every target's `Executable` does in the same way.

#include <openvino/runtime/compiled_model.hpp>
#include <openvino/runtime/infer_request.hpp>

#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "graph/capture.h"
#include "runtime/device.h"
#include "runtime/io_binding.h"
#include "runtime/run_options.h"

namespace ggml_openvino::runtime {

/// An imported model with the memory of one run at a time.
class Request {
public:
    /// Throws if the model's ports are not those of the binding.
    Request(const Device& device, ov::CompiledModel model, std::unique_ptr<IoBinding> binding);

    void run(const graph::Capture& capture, const RunOptions& options);

private:
    void infer(const RunOptions& options);
    void cancel();

    int granted_threads_ = 0;  ///< OpenVINO uses no more than there are processors.
    bool profiling_ = false;
    std::unique_ptr<IoBinding> binding_;
    ov::InferRequest request_;
};

/// The idle requests of one program. The thread count is a property of an import, so it needs one for each
/// count in use, and for each context that runs it at the same moment. Any thread may call.
class RequestPool {
public:
    using Factory = std::function<std::unique_ptr<Request>(const graph::Graph&, int threads)>;

    RequestPool(const Device& device, Factory make) : device_(device), make_(std::move(make)) {}

    /// Makes a request ahead of the first run.
    void prepare(const graph::Graph& graph, int threads);

    void run(const graph::Capture& capture, const RunOptions& options);

    void clear();
    [[nodiscard]] bool empty();

private:
    struct Idle {
        int threads;
        std::unique_ptr<Request> request;
    };

    Idle take(const graph::Graph& graph, int threads);
    void give_back(Idle idle);

    const Device& device_;
    Factory make_;
    std::mutex mutex_;
    std::vector<Idle> idle_;  ///< The most recently used is last.
};

}  // namespace ggml_openvino::runtime
