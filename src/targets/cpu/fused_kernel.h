#pragma once

// A fused kernel is a small program inside an extension op: a list of instructions, each of which runs one
// kernel on some slots of memory. It is plain data, and travels in the blob as JSON.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/format.h"
#include "graph/geometry.h"
#include "graph/graph.h"

namespace ggml_openvino::cpu {

/// A tensor as a kernel finds it. Its sizes, strides and offset are looked up in each run's geometry, so
/// views cost a kernel no nodes and no guards.
struct Operand {
    graph::TensorId tensor = graph::absent;  ///< If absent, the operand is all of its slot, as one row.
    formats::Format format = formats::Format::f32;
    bool packed = false;  ///< The slot holds just this tensor, with no gaps. Otherwise it holds the root.
    int slot = -1;        ///< -1 for an optional source that is left out.

    /// Where it lies in its slot. Throws if the geometry has no such tensor.
    [[nodiscard]] graph::Layout layout(std::span<const graph::Layout> geometry) const;

    /// Bytes from its first element to the end of its last.
    [[nodiscard]] std::int64_t extent(const graph::Layout& layout) const;
};

/// Memory that instructions work on.
struct Slot {
    enum class Kind : std::uint8_t {
        input,         ///< The op's next input port.
        output,        ///< The op's next output port.
        reference,     ///< One of ggml's roots, from the argument block.
        scratch,       ///< Made and used within this fused kernel.
        arena_input,   ///< Made by an earlier fused kernel.
        arena_output,  ///< Made here, for later fused kernels alone.
    };

    Kind kind = Kind::input;
    std::size_t index = 0;  ///< Of the buffer in the argument block, or of the item in the arena.
    int readers =
        0;  ///< The kernels that will take it from the arena. If an input has any, a copy goes there.
    Operand contents{};                 ///< What a slot that is made here must have room for.
    std::vector<std::int64_t> shape{};  ///< What is known of an output's shape; -1 where nothing is.
};

struct Instruction {
    graph::Operation op;  ///< ggml's, which names a row of the kernel table and brings its parameters along.
    std::vector<Operand> sources;
    std::vector<Operand> results;
};

struct FusedKernel {
    std::vector<Slot> slots;
    std::vector<Instruction> instructions;
    std::vector<Operand> streamed;  ///< The weights that its anchor op reads from end to end.
    bool ordered = false;           ///< It touches state or fills the arena, which OpenVINO cannot see.
};

std::string encode(const std::vector<FusedKernel>& chain);
std::vector<FusedKernel> decode_chain(const std::string& text);

/// OpenVINO passes only these formats unchanged. Tensors of any other travel as bytes.
constexpr bool is_native(formats::Format format) {
    return format == formats::Format::f32 || format == formats::Format::i32;
}

}  // namespace ggml_openvino::cpu
