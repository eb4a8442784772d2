#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "kernels/format.h"

namespace ggml_openvino::lower {

/// A tensor as a kernel finds it. Its sizes, strides and offset are looked up in each run's geometry, so a
/// kernel assumes only what ggml asserts for its op.
struct Operand {
    graph::TensorId tensor = graph::absent;  ///< If absent, the operand is all of its slot, as one row.
    kernels::Format format = kernels::Format::f32;
    bool packed = false;  ///< The slot holds just this tensor, with no gaps. Otherwise it holds the root.
    int slot = -1;        ///< -1 for an optional source that is left out.
};

/// Memory that the steps of a call work on.
struct Slot {
    enum class Kind : std::uint8_t {
        input,
        reference,
        output,
        scratch,
        stashed,  ///< Made here, for other extension ops alone.
        fetched,  ///< From the stash.
    };

    Kind kind = Kind::input;
    std::size_t place = 0;  ///< Where in the frame a reference is, or a name in the stash.
    int readers = 0;        ///< The ops that will fetch it. If an input has any, a copy is stashed.
    Operand contents{};     ///< What a slot that is made here must have room for.
    std::vector<std::int64_t> shape{};  ///< What is known of an output's shape; -1 where nothing is.
};

struct Step {
    std::string kernel;  ///< A name in kernel_table.cpp.
    std::vector<Operand> sources;
    std::vector<Operand> results;
    std::vector<float> arguments;
};

/// All that an extension op is: which kernels run on what, in order.
///
/// Inputs: the frame (see interface.h), the input slots, and any tokens that it waits for.
/// Outputs: the output slots, and a token if the call is ordered.
struct Call {
    std::vector<Slot> slots;
    std::vector<Step> steps;
    bool ordered = false;  ///< It touches state or stashes something, which OpenVINO cannot see.
};

std::string encode(const Call& call);
Call decode_call(const std::string& text);

/// OpenVINO passes only these formats unchanged. Tensors of any other travel as bytes.
constexpr bool is_native(kernels::Format format) {
    return format == kernels::Format::f32 || format == kernels::Format::i32;
}

}  // namespace ggml_openvino::lower
