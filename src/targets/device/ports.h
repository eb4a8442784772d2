#pragma once

// What the ports of this target's models mean: the contract between its builder and its binding. A model is a
// pure function, so all that it reads is an input, and all that it writes is an output.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "formats/id_kind.h"
#include "graph/geometry.h"
#include "graph/index_map.h"

namespace ggml_openvino::device {

struct ModelInput {
    enum class Kind : std::int64_t {
        geometry,              ///< As i32 words.
        runtime_scalars,       ///< Those of the capture.
        elements,              ///< The dense view `index_map.to`, as it is before the run, in f32 or i32.
        halves,                ///< The same in f16.
        gather_indices,        ///< `graph::gather_indices` of the index map.
        scatter_sources,       ///< One half of `graph::scatter_indices` of the index map.
        scatter_destinations,  ///< The other half, which is always the next input.
    };

    Kind kind = Kind::geometry;
    graph::IndexMap index_map{};
};

/// Ids that the binding checks, since OpenVINO's ops wrap a bad one round or answer it with zeros.
struct IdCheck {
    static constexpr std::int32_t in_memory = -1;

    graph::TensorId ids = graph::absent;
    /// Of the op that takes them. If it is empty, they are not used.
    graph::TensorId result = graph::absent;
    graph::Number count;  ///< Of the things that they may name.
    formats::IdKind kind = formats::IdKind::row;
    std::int32_t output = in_memory;  ///< If the graph computes them, which output after the writes has them.
};

struct DevicePorts {
    std::vector<ModelInput> inputs;
    /// Each output is f32 or i32, and is written to its view after the run, in this order.
    std::vector<graph::DenseView> writes;
    std::vector<IdCheck> id_checks;

    [[nodiscard]] std::vector<std::byte> encode() const;

    /// Throws unless the bytes are for a graph with that many tensors.
    static DevicePorts decode(std::span<const std::byte> bytes, std::size_t tensors);
};

}  // namespace ggml_openvino::device
