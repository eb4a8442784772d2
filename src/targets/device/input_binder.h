#pragma once

// Fills the inputs of one request for each run.

#include <openvino/runtime/infer_request.hpp>

#include <cstdint>
#include <map>
#include <vector>

#include "runtime/io_binding.h"
#include "targets/device/capabilities.h"
#include "targets/device/mirror.h"
#include "targets/device/ports.h"
#include "targets/device/rope_tables.h"
#include "targets/device/run_memory.h"

namespace ggml_openvino::device {

/// What a port is bound to. Binding it again costs a GPU's plugin more than asking whether that has changed.
struct Placement {
    std::uint64_t serial = 0;  ///< Of the `DeviceBytes`, if it lies in any.
    std::size_t offset = 0;
    ov::Shape shape{};

    bool operator==(const Placement&) const = default;
};

class InputBinder {
public:
    InputBinder(Buffers& buffers, const Capabilities& capabilities, const graph::Graph& graph,
                const std::vector<ModelInput>& inputs);

    [[nodiscard]] const std::vector<runtime::IoBinding::Port>& ports() const { return ports_; }

    void bind(ov::InferRequest& request, RunMemory& memory);

    // For a resident input, after `bind`.
    [[nodiscard]] const Placement& placement(std::size_t port) const { return placements_[port]; }
    [[nodiscard]] const ov::Tensor& tensor(std::size_t port) const { return tensors_[port]; }

private:
    /// Nothing if the port's tensor stays.
    ov::Tensor tensor_for(std::size_t port, ov::InferRequest& request, RunMemory& memory);
    ov::Tensor sizes(std::size_t port, const graph::Geometry& geometry);
    ov::Tensor resident(std::size_t port, RunMemory& memory);
    ov::Tensor indices(std::size_t port, const graph::RowIndices& rows);
    ov::Tensor rope_table(std::size_t port, RunMemory& memory);
    ov::Tensor elements(std::size_t port, RunMemory& memory);
    ov::Tensor weights(std::size_t port, RunMemory& memory);

    /// Nothing if the root cannot be mirrored.
    ov::Tensor mirrored(const Mirror::Subject& subject, ByteRange root, const graph::StridedLayout& strided);

    /// Memory of the port's own.
    ov::Tensor& staged(std::size_t port, const ov::Shape& shape);

    Buffers& buffers_;
    Capabilities capabilities_;
    const std::vector<ModelInput>& inputs_;
    std::vector<runtime::IoBinding::Port> ports_;
    std::vector<ov::Tensor> tensors_;
    std::vector<Placement> placements_;
    std::map<std::size_t, RopeTables> ropes_;  ///< By the port of their cosines.
    // What the last input has worked out for the next.
    graph::ScatterIndices scatter_;
    std::vector<float> tables_;
    std::vector<ov::Tensor> arrays_;
    std::uint64_t run_ = 0;
    std::size_t largest_inputs_ = 0;  ///< In bytes, of any one run.
};

}  // namespace ggml_openvino::device
