#pragma once

// What a model's ports mean: the contract between lowering and the runtime.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/route.h"

namespace ggml_openvino::lower {

/// How a root's memory is shown to OpenVINO on the `cpu` target.
enum class Form : std::uint8_t {
    dense,      ///< Its elements: f32 or i32, rank 4.
    bytes,      ///< An output of any other type: u8, rank 1.
    reference,  ///< Given memory that only kernels touch: a `Reference`, as i32 of rank 1.
};

/// Lets kernels use memory where it lies, with no chance for OpenVINO to copy or convert it.
struct Reference {
    std::byte* data = nullptr;
    std::int64_t size = 0;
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

struct Interface {
    // On `cpu`, the inputs are the geometry as i32 words, the factors, a reference to a `Stash`, then
    // `Graph::given()`. The outputs are `Graph::returned()`, then the last token.
    std::vector<Form> given;
    std::vector<Form> returned;

    // Elsewhere a model is a pure function. Each output is f32 or i32, and is written to its window after
    // the run, in this order.
    std::vector<Feed> feeds;
    std::vector<graph::Window> writes;
};

}  // namespace ggml_openvino::lower
