#pragma once

// An I/O binding moves data between ggml's tensors and the ports of one request. Each target has its own,
// since only it knows what its ports mean.

#include <openvino/runtime/infer_request.hpp>

#include <cstddef>
#include <optional>
#include <vector>

#include "graph/capture.h"

namespace ggml_openvino::runtime {

class IoBinding {
public:
    struct Port {
        ov::element::Type type;
        std::size_t rank;
        std::optional<std::size_t> length{};  ///< Of a vector, if the graph decides it.
    };

    IoBinding() = default;
    IoBinding(const IoBinding&) = delete;
    IoBinding& operator=(const IoBinding&) = delete;
    virtual ~IoBinding() = default;

    // What the model must have.
    [[nodiscard]] virtual std::vector<Port> inputs() const = 0;
    [[nodiscard]] virtual std::vector<Port> outputs() const = 0;

    virtual void bind(ov::InferRequest& request, const graph::Capture& capture) = 0;

    /// ggml's allocator lets an output overlap whatever is dead by then in ggml's order of execution, which
    /// is not OpenVINO's. So outputs reach ggml's memory only after the run, and in ggml's order.
    virtual void collect(ov::InferRequest& request, const graph::Capture& capture) = 0;

    /// From another thread: tells nodes of our own that the run need not go on.
    virtual void cancel() {}
};

}  // namespace ggml_openvino::runtime
