#pragma once

#include <openvino/runtime/compiled_model.hpp>
#include <openvino/runtime/infer_request.hpp>

#include <array>
#include <cstdint>
#include <vector>

#include "graph/capture.h"
#include "runtime/device.h"
#include "runtime/manifest.h"

namespace ggml_openvino::runtime {

/// A program's blob, imported for some number of threads, with the memory of one run at a time.
class Instance {
public:
    /// Throws if the blob does not import, or its ports are not those of the graph.
    Instance(const Device& device, const Blob& blob, const graph::Graph& graph, const Manifest& manifest,
             int threads);

    [[nodiscard]] int threads() const { return threads_; }

    void run(const graph::Capture& capture);

private:
    struct Port {
        graph::TensorId tensor;
        ov::element::Type type;
        std::size_t rank;  ///< 4 for the dense form, and 1 for all else.
    };

    struct Memory {
        const void* data = nullptr;
        std::array<std::int64_t, 4> ne{-1};

        bool operator==(const Memory&) const = default;
    };

    static std::vector<Port> ports(const graph::Graph& graph, const std::vector<graph::TensorId>& roots,
                                   const std::vector<lower::Form>& forms);

    void bind(const graph::Capture& capture);
    void infer();
    void copy_outputs(const graph::Capture& capture);

    int threads_;
    int granted_threads_ = 0;  ///< OpenVINO uses no more than there are processors.
    bool profiling_ = false;
    std::vector<Port> inputs_;
    std::vector<Port> outputs_;
    std::vector<Memory> bound_;                 ///< By input. From one token to the next, few of them change.
    std::vector<lower::Reference> references_;  ///< By input.
    ov::InferRequest request_;
};

}  // namespace ggml_openvino::runtime
