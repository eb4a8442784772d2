#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "kernels/format.h"

namespace ggml_openvino::lower {

/// A tensor as a kernel finds it. Its sizes, strides and offset are looked up in each run's geometry, so a
/// kernel assumes nothing about them.
struct Operand {
    graph::TensorId tensor = graph::absent;
    kernels::Format format = kernels::Format::f32;
    bool packed = false;  ///< The memory holds just this tensor, with no gaps. Otherwise it is the root's.
};

struct Destination {
    enum class Placement : std::uint8_t {
        fresh,     ///< A new output.
        updated,   ///< A copy of an input, with the operand overwritten.
        in_place,  ///< An input, written through. It has no output.
    };

    Operand operand;
    Placement placement = Placement::fresh;
    std::vector<std::int64_t> shape{};  ///< What is known of a fresh output's shape; -1 where nothing is.
};

/// All that an extension op is: which kernel runs on what.
///
/// Inputs: the geometry, each source that is present, each destination that is not fresh, and a token if
/// the call is ordered. Outputs: each destination that is not in place, and a token if it is ordered.
struct Call {
    std::string kernel;
    std::vector<Operand> sources{};
    std::vector<Destination> destinations{};
    std::vector<float> arguments{};
    bool ordered = false;  ///< It touches state.
};

std::string encode(const Call& call);
Call decode_call(const std::string& text);

/// OpenVINO passes only these formats unchanged. Tensors of any other travel as bytes.
constexpr bool is_native(kernels::Format format) {
    return format == kernels::Format::f32 || format == kernels::Format::i32;
}

}  // namespace ggml_openvino::lower
