#pragma once

#include <optional>
#include <vector>

#include "base/digest.h"
#include "graph/capture.h"
#include "runtime/device.h"

namespace ggml_openvino::runtime {

/// What a graph must share with another for one program to serve both, before any guard is asked.
struct Identity {
    /// Reads the weights, where they count, unless the ledger knows them.
    static Identity of(const graph::Capture& capture, const Device& device);

    /// Reads the weights again, whatever the ledger knows.
    [[nodiscard]] bool still_fits(const graph::Capture& capture) const;

    Digest graph;
    std::optional<Digest> weights;  ///< Of every byte of them, on a target that compiles them in.

    bool operator==(const Identity&) const = default;
};

/// Graphs of one kin have a history in common. Where weights are compiled in, that of another model's
/// sizes could only make a program slower. Reads no tensor's data.
Digest kin_of(const graph::Capture& capture, Target target);

/// The memory of the graph's weights, in order.
std::vector<Region> weights_of(const graph::Capture& capture);

}  // namespace ggml_openvino::runtime
