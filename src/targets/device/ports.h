#pragma once

// What the ports of this target's models mean: the contract between its builder and its binding. All that a
// model reads is an input, and all that it writes is an output.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "formats/id_kind.h"
#include "graph/geometry.h"
#include "graph/index_map.h"

namespace ggml_openvino::device {

struct ModelInput {
    enum class Kind : std::int16_t {
        geometry,         ///< As i32 words.
        sizes,            ///< No elements: its shape is `numbers`, and then 0.
        length,           ///< The first of `numbers`, as a vector.
        row_count,        ///< The same for the number of gather indices of the index map.
        runtime_scalars,  ///< Those of the capture.
        one,
        elements,              ///< The dense view `index_map.to`, as it is before the run.
        gather_indices,        ///< `graph::gather_indices` of the index map.
        scatter_sources,       ///< One half of `graph::scatter_indices` of the index map.
        scatter_destinations,  ///< The other half, which is always the next input.
        cosines,               ///< For the ROPE at `node`, padded as `index_map.to`: see `RopeTables`.
        sines,                 ///< Always the next input.
        weights,               ///< One `array` of a matrix of `index_map.to`. Its others are the next inputs.
        // These are the device's memory of the root of `index_map.to`, where it lies.
        rows,     ///< All of it: [rows, width].
        cells,    ///< All of it: [1, cells, heads, width].
        streams,  ///< The streams of a KV cache that the view covers: [streams, all their cells, heads,
                  ///< width].
    };

    enum class Element : std::uint8_t {
        value,  ///< i32 for integers, else f32.
        half,
        byte,  ///< Of a block.
    };

    struct Array {
        std::int32_t matrix = 0;  ///< Counted through the tensor's axes 2 and 3.
        std::uint8_t use = 0;     ///< A `WeightUse`.
        std::uint8_t index = 0;   ///< In `MatrixForm::arrays`.
        std::uint8_t type = 0;    ///< OpenVINO's number for it.
        std::uint8_t rank = 0;
    };

    [[nodiscard]] bool is_resident() const { return kind >= Kind::rows; }

    Kind kind = Kind::geometry;
    Element element = Element::value;
    std::uint8_t neighbours = 0;  ///< 1 if RoPE's tables are for turning neighbouring channels.
    std::int32_t node = 0;
    std::int32_t heads = 1;
    std::int32_t width = 1;
    Array array{};
    std::array<graph::Number, 4> numbers{};
    std::int64_t count = 0;  ///< Of `numbers`.
    graph::IndexMap index_map{};
};

struct ModelOutput {
    enum class Kind : std::int32_t {
        to_host,    ///< f32 or i32, which goes to the view after the run.
        to_device,  ///< The same in the type of the view, whose root is in the device's memory.
        in_place,   ///< The memory of `input`, in which the run writes the view, if there is one.
        ids,        ///< For an `IdCheck`.
        watch,      ///< Numbers that are finite unless the run has overflowed.
    };

    Kind kind = Kind::to_host;
    std::int32_t input = 0;
    graph::DenseView view{};
};

/// A read of resident state that may still be going on while an output is made. Unless that read is empty,
/// the output cannot be made in the state's own memory.
struct Hazard {
    std::int32_t output = 0;
    graph::TensorId read = graph::absent;
};

/// Ids that the binding checks, since OpenVINO's ops wrap a bad one round or answer it with zeros.
struct IdCheck {
    static constexpr std::int32_t in_memory = -1;

    graph::TensorId ids = graph::absent;
    /// Of the op that takes them. If it is empty, they are not used.
    graph::TensorId result = graph::absent;
    graph::Number count;  ///< Of the things that they may name.
    formats::IdKind kind = formats::IdKind::row;
    std::int32_t output = in_memory;  ///< If the graph computes them, which output has them.
};

struct DevicePorts {
    std::vector<ModelInput> inputs;
    std::vector<ModelOutput> outputs;  ///< Those that are written after the run take effect in this order.
    std::vector<Hazard> hazards;
    std::vector<IdCheck> id_checks;

    [[nodiscard]] std::vector<std::byte> encode() const;

    /// Throws unless the bytes are for that graph.
    static DevicePorts decode(std::span<const std::byte> bytes, const graph::Graph& graph);
};

}  // namespace ggml_openvino::device
