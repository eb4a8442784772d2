#pragma once

// What a model's ports mean: the contract between lowering and the runtime.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/geometry.h"
#include "graph/route.h"
#include "kernels/ids.h"

namespace ggml_openvino::lower {

/// How a root's memory is shown to OpenVINO on the `cpu` target.
enum class Form : std::uint8_t {
    dense,      ///< Its elements: f32 or i32, rank 4.
    bytes,      ///< An output of any other type: u8, rank 1.
    reference,  ///< Given memory that only kernels touch: a `Reference` in the `Frame`.
};

/// Lets kernels use memory where it lies, with no chance for OpenVINO to copy or convert it.
struct Reference {
    std::byte* data = nullptr;
    std::int64_t size = 0;
};

/// The first input on the `cpu` target: the geometry, a reference for each of `Graph::given()` in turn, and
/// one to the run's `Stash`. In each run OpenVINO spends microseconds on every port, so all this is one.
struct Frame {
    std::size_t tensors = 0;
    std::size_t given = 0;

    /// Where a reference is, in bytes.
    [[nodiscard]] std::size_t place(std::size_t index) const {
        return tensors * sizeof(graph::Layout) + index * sizeof(Reference);
    }

    /// Its size as i32, the widest type that OpenVINO's CPU plugin leaves alone.
    [[nodiscard]] std::size_t words() const { return place(given + 1) / sizeof(std::int32_t); }
};

/// An input on the other targets.
struct Feed {
    enum class Kind : std::int64_t {
        geometry,      ///< As i32 words.
        factors,       ///< Those of the capture.
        elements,      ///< The window `route.to`, as it is before the run, in f32 or i32.
        halves,        ///< The same in f16.
        pulled,        ///< `graph::pull` of the route.
        sources,       ///< `graph::push` of the route...
        destinations,  ///< ...and its other half, which is always the next feed.
    };

    Kind kind = Kind::geometry;
    graph::Route route{};
};

/// Ids that the runtime checks on those targets, since OpenVINO's ops wrap a bad one round or answer it with
/// zeros.
struct IdCheck {
    static constexpr std::int32_t in_memory = -1;

    graph::TensorId ids = graph::absent;
    graph::TensorId result =
        graph::absent;    ///< Of the op that takes them. If it is empty, they are not used.
    graph::Number count;  ///< Of the things that they may name.
    kernels::IdKind kind = kernels::IdKind::row;
    std::int32_t output = in_memory;  ///< If the graph computes them, which output after the writes has them.
};

struct Interface {
    // On `cpu`, the inputs are the frame, the factors, then those of `Graph::given()` that are dense. The
    // outputs are `Graph::returned()`, then the last token.
    std::vector<Form> given;
    std::vector<Form> returned;

    // Elsewhere a model is a pure function. Each output is f32 or i32, and is written to its window after
    // the run, in this order.
    std::vector<Feed> feeds;
    std::vector<graph::Window> writes;
    std::vector<IdCheck> id_checks;
};

}  // namespace ggml_openvino::lower
