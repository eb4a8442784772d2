#pragma once

// Aims the outputs of one request at resident state before a run, and afterwards takes the others to their
// tensors.

#include <openvino/runtime/infer_request.hpp>

#include <vector>

#include "runtime/io_binding.h"
#include "targets/device/input_binder.h"
#include "targets/device/ports.h"
#include "targets/device/run_memory.h"

namespace ggml_openvino::device {

class OutputBinder {
public:
    OutputBinder(Buffers& buffers, const graph::Graph& graph, const DevicePorts& ports,
                 const InputBinder& inputs);

    [[nodiscard]] const std::vector<runtime::IoBinding::Port>& ports() const { return ports_; }

    /// The inputs have been bound.
    void bind(ov::InferRequest& request, RunMemory& memory);
    void collect(ov::InferRequest& request, RunMemory& memory);

private:
    /// Whether a write to resident state can be made in the state's own memory.
    [[nodiscard]] bool goes_straight(std::size_t port, const graph::Capture& capture) const;
    void bind_write(std::size_t port, ov::InferRequest& request, RunMemory& memory);

    [[nodiscard]] bool overflowed(ov::InferRequest& request, const graph::Capture& capture) const;
    void write_on_host(const graph::DenseView& view, const ov::Tensor& output, RunMemory& memory);
    void write_on_device(const graph::DenseView& view, const ov::Tensor& scratch, RunMemory& memory);

    Buffers& buffers_;
    const InputBinder& inputs_;
    const std::vector<ModelOutput>& outputs_;
    const std::vector<Hazard>& hazards_;
    bool may_overflow_;
    std::vector<runtime::IoBinding::Port> ports_;
    std::vector<Placement> placements_;
    std::vector<std::vector<std::size_t>>
        rivals_;  ///< For each write to resident state, the others to its root.
};

}  // namespace ggml_openvino::device
