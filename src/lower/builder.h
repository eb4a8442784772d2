#pragma once

// The one way from lowering into a target. ggml's tensors are views of memory that changes, while OpenVINO's
// are values that never do. A builder bridges the two by knowing what each root holds at the node being
// lowered.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "formats/id_kind.h"
#include "graph/geometry.h"
#include "graph/graph.h"
#include "lower/lower.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

class Lowering;

/// Builds one model.
class Builder {
public:
    /// What plain decompositions must allow for.
    struct Policy {
        /// Every shape is static, and a value may be larger than its tensor: see `Sizes`.
        bool pads = false;
        /// An op that would be empty along its rule's `never_empty` axes is left out, under a guard.
        bool omits_empty_ops = false;
    };

    Builder() = default;
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;
    virtual ~Builder() = default;

    [[nodiscard]] virtual Policy policy() const = 0;

    /// A vector of i32 with these numbers of the run's `graph::Geometry`, of which there are four at most.
    virtual Value look_up(const std::vector<graph::Number>& numbers) = 0;

    /// One of the run's `graph::Capture::runtime_scalars`.
    virtual Value runtime_scalar(std::int32_t index) = 0;

    /// Offers the builder a node, before its plain decomposition gets it. Returns whether it has lowered the
    /// node. It may lower a pattern that starts there, by claiming the later nodes: see `Lowering::claim`.
    virtual bool lower(Lowering& l, const graph::Node& node) = 0;

    /// The tensor's elements, in its shape: i32 for an i32 tensor, else f32.
    virtual Value read(graph::TensorId tensor) = 0;

    /// The same for a source that names some of `count` things. A run in which it names anything else fails.
    virtual Value read_ids(const graph::Node& node, std::size_t source, graph::Number count,
                           formats::IdKind kind) = 0;

    /// Gives the tensor the elements of `value`, which has its shape.
    virtual void write(graph::TensorId tensor, const Value& value) = 0;

    virtual Lowered finish() = 0;
};

}  // namespace ggml_openvino::lower
