#pragma once

// A test's graph, laid out by ggml's allocator, and what ggml's CPU backend makes of it.

#include <ggml-backend.h>
#include <ggml-cpp.h>

#include <functional>
#include <vector>

#include "host/host.h"
#include "rig/builder.h"

namespace ggml_openvino::rig {

using Results = std::vector<std::vector<float>>;

/// The ggml that the tests link.
const host::Host& ggml();

/// To reserve memory with: ggml's allocator aborts on the buffer of no bytes that empty tensors would get.
ggml_tensor* smallest_graph(GraphBuilder& builder);

/// A spec's graph, ready to run. ggml's allocator has laid it out, so dead tensors' memory is reused.
class BuiltGraph {
public:
    explicit BuiltGraph(const GraphSpec& spec);

    [[nodiscard]] int nodes() const;

    /// Nodes `begin` to `end`, as the scheduler presents a split.
    [[nodiscard]] host::GgmlGraph split(int begin, int end) const;
    [[nodiscard]] host::GgmlGraph whole() const { return split(0, nodes()); }

    [[nodiscard]] Results results() const { return builder_.results(); }
    [[nodiscard]] std::vector<std::int32_t> last_integers() const { return builder_.last_integers(); }

private:
    GraphBuilder builder_;
    ggml_gallocr_ptr allocator_;
};

void compute_on_cpu(host::GgmlGraph split);

/// What ggml's CPU backend makes of the spec.
Results expected(const GraphSpec& spec);

/// The worst result's squared error over its squared size. Infinite if shapes or non-finite values differ.
double error(const Results& expected, const Results& actual);

/// All that the order of f32 sums can account for.
inline constexpr double rounding = 1e-10;

}  // namespace ggml_openvino::rig
