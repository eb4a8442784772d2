#pragma once

// Grouped-query attention (GQA) without copying the KV cache for each query head. Batched matmuls broadcast
// in the same way.

#include <cstdint>

#include "graph/graph.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

class Lowering;

/// Pairs two batches of matrices as ggml does: along axes 2 and 3, each of `shared` serves a run of
/// neighbours in `many`. The heads that share a matrix become more rows, so that a cache is not copied for
/// each.
class GqaBroadcast {
public:
    GqaBroadcast(Lowering& l, graph::TensorId many, graph::TensorId shared);

    /// For a value with the outer sizes of `shared`.
    [[nodiscard]] Value spread(const Value& x) const;

    /// For a value with the outer sizes of `many`.
    [[nodiscard]] Value folded(const Value& x) const;
    [[nodiscard]] Value unfolded(const Value& x) const;

    [[nodiscard]] bool folds() const { return shared_heads_ != 0; }

    /// How many heads are folded into one.
    [[nodiscard]] std::int32_t group() const { return folds() ? heads_ / shared_heads_ : 1; }

private:
    Lowering& l_;
    graph::TensorId many_;
    graph::TensorId shared_;
    std::int32_t heads_ = 0;
    std::int32_t shared_heads_ = 0;  ///< 0 if nothing is folded.
};

}  // namespace ggml_openvino::lower
