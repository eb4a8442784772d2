#pragma once

// ggml's memory as one run reaches it, with each root where the program wants it.

#include <map>
#include <vector>

#include "graph/capture.h"
#include "graph/index_map.h"
#include "kernels/view.h"
#include "targets/device/buffers.h"

namespace ggml_openvino::device {

class RunMemory {
public:
    RunMemory(Buffers& buffers, const graph::Capture& capture) : buffers_(buffers), capture_(capture) {}

    [[nodiscard]] const graph::Capture& capture() const { return capture_; }

    /// Whether writes to the root can be followed. The host writes to the scheduler's buffers without a word
    /// to us.
    [[nodiscard]] bool lasts(graph::TensorId root) const;

    /// The tensor in host memory, with its axes in that order.
    kernels::View on_host(graph::TensorId tensor, const graph::Order& order = graph::natural);

    /// The root in the device's memory. One that cannot move there is copied for this run.
    const DeviceBytes& on_device(graph::TensorId root);

    /// All that `on_device` has given out, and `settle` has not taken back.
    [[nodiscard]] std::vector<DeviceBytes> held() const;

    /// Takes back any such copy of the root, which the run has written.
    void settle(graph::TensorId root);

    /// For a view with ids: the row of its table for each of its own. Throws if an id names none.
    graph::RowOf rows_named(const graph::DenseView& view);

    /// The bytes in host memory that a write changes, a row at a time.
    std::vector<std::span<std::byte>> footprint(const graph::DenseView& written);

private:
    struct Held {
        DeviceBytes bytes;
        bool is_copy;
    };

    Buffers& buffers_;
    const graph::Capture& capture_;
    std::map<graph::TensorId, Held> held_;
};

}  // namespace ggml_openvino::device
