#pragma once

// The first input of every model and of every extension op. OpenVINO spends microseconds on each port in each
// run, and may copy or convert what passes through one. So kernels find all their memory through this one.
//
//     block     = layout* reference* trailer
//     layout    = graph::Layout            ; for each tensor
//     reference = address size             ; for each of `Graph::given()`
//     trailer   = address count            ; of the `RunState`, and of the tensors

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "graph/geometry.h"
#include "targets/cpu/arena.h"

namespace ggml_openvino::cpu {

/// What all extension ops of a run share.
struct RunState {
    Arena arena;
    std::atomic<bool> cancelled = false;
};

/// A view of a block's bytes.
class ArgumentBlock {
public:
    /// Its size as i32, the widest type that OpenVINO's CPU plugin leaves alone.
    static std::size_t words_for(const graph::Graph& graph);

    /// Sets up a new block, of `words_for(graph)`.
    ArgumentBlock(std::span<std::byte> bytes, const graph::Graph& graph, RunState& state);

    /// Reads a block that has been set up. Throws if it is none.
    explicit ArgumentBlock(std::span<std::byte> bytes);

    [[nodiscard]] std::span<graph::Layout> geometry() const { return geometry_; }
    [[nodiscard]] RunState& state() const { return *state_; }

    // The memory of the root at this place in `Graph::given()`. Both throw if there is no such place.
    [[nodiscard]] std::span<std::byte> buffer(std::size_t index) const;
    void set_buffer(std::size_t index, std::span<std::byte> memory) const;

private:
    struct BufferReference {
        std::byte* data;
        std::size_t size;
    };

    struct Trailer {
        RunState* state;
        std::size_t tensors;
    };

    static std::span<std::byte> with_trailer(std::span<std::byte> bytes, const Trailer& trailer);
    [[nodiscard]] BufferReference& reference(std::size_t index) const;

    std::span<graph::Layout> geometry_;
    std::span<BufferReference> references_;
    RunState* state_;
};

}  // namespace ggml_openvino::cpu
