#pragma once

#include "graph/graph.h"
#include "lower/lower.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

/// ggml's tensors are windows on memory that changes, and OpenVINO's are values. This bridges the two, by
/// knowing what each root holds at the node being lowered.
class Contents {
public:
    Contents() = default;
    Contents(const Contents&) = delete;
    Contents& operator=(const Contents&) = delete;
    virtual ~Contents() = default;

    // The inputs that every model may use.
    [[nodiscard]] virtual Value geometry() const = 0;
    [[nodiscard]] virtual Value factors() const = 0;

    /// The tensor's elements, in its shape: i32 for an i32 tensor, else f32.
    virtual Value read(graph::TensorId tensor) = 0;

    /// Gives the tensor the elements of `value`, which has its shape.
    virtual void write(graph::TensorId tensor, const Value& value) = 0;

    /// Says that the next node is being lowered.
    virtual void advance() {}

    virtual Lowered finish() = 0;
};

}  // namespace ggml_openvino::lower
