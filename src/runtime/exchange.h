#pragma once

#include <openvino/runtime/infer_request.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "graph/capture.h"
#include "lower/interface.h"

namespace ggml_openvino::runtime {

class Device;

/// Moves data between ggml's tensors and the ports of one request, as a `lower::Interface` lays down.
class Exchange {
public:
    struct Port {
        ov::element::Type type;
        std::size_t rank;
        std::optional<std::size_t> length{};  ///< Of a vector, if the graph decides it.
    };

    Exchange() = default;
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;
    virtual ~Exchange() = default;

    // What the model must have.
    [[nodiscard]] virtual std::vector<Port> inputs() const = 0;
    [[nodiscard]] virtual std::vector<Port> outputs() const = 0;

    virtual void bind(ov::InferRequest& request, const graph::Capture& capture) = 0;

    /// ggml's allocator lets an output overlap whatever is dead by then in ggml's order of execution, which
    /// is not OpenVINO's. So outputs reach ggml's memory only after the run, and in ggml's order.
    virtual void collect(ov::InferRequest& request, const graph::Capture& capture) = 0;
};

/// For the `cpu` target. Throws if the interface is not for this graph.
std::unique_ptr<Exchange> exchange_in_place(const graph::Graph& graph, const lower::Interface& interface);

/// For the others.
std::unique_ptr<Exchange> exchange_by_value(const Device& device, const graph::Graph& graph,
                                            const lower::Interface& interface);

}  // namespace ggml_openvino::runtime
