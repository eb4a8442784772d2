#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/assumptions.h"
#include "graph/graph.h"

namespace ov {
class Model;
}

namespace ggml_openvino::lower {

/// How a root's memory is shown to OpenVINO.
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

/// Inputs: the geometry as i32 words, the factors, then `Graph::given()`.
/// Outputs: `Graph::returned()`, then the last token.
struct Lowered {
    std::shared_ptr<ov::Model> model;
    std::vector<Form> given;
    std::vector<Form> returned;
};

/// Why the op cannot be lowered, or nothing if it can. Geometry has no say: a rule takes any.
std::optional<std::string> refusal(const graph::Signature& signature);

/// Throws if an op is refused.
Lowered lower(const graph::Graph& graph, graph::Assumptions& assumptions);

}  // namespace ggml_openvino::lower
