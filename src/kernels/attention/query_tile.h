#pragma once

// The inner loop of flash attention, for some queries that share a KV head.

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/attention/partition.h"
#include "kernels/parallel/scratch.h"
#include "kernels/simd/routines.h"

namespace ggml_openvino::kernels {

/// A query's result over some cells: a softmax, and the values summed by its weights.
struct Partial {
    RunningSoftmax softmax;
    const float* sums;
};

/// Flash attention for a tile of queries: the cache passes a tile at a time under a running softmax.
class QueryTile {
public:
    /// The query tile that starts at member `first` of the GQA group.
    QueryTile(const Attention& a, Isa isa, const Partition& partition, std::int64_t gqa_group,
              std::int64_t first);

    [[nodiscard]] std::int64_t size() const { return count_; }
    [[nodiscard]] Partial partial(std::int64_t i) const { return {rows_[i].softmax, sums(i)}; }

    /// Takes in `count` cells from `first` on: at most a tile's.
    void attend(std::int64_t first, std::int64_t count);

private:
    struct Row {
        const std::byte* mask;
        float slope;
        RunningSoftmax softmax;
        const float* bias;  ///< The mask over the current tile.
        Visible visible;
    };

    [[nodiscard]] float* sums(std::int64_t i) const { return sums_.floats() + i * sum_stride_; }

    /// Finds what each query sees of a tile, and returns what any does.
    Visible read_masks(std::int64_t first, std::int64_t count);

    /// Whether the cells are rows of the cache that follow each other, as they always are without a list.
    [[nodiscard]] bool are_adjacent(std::int64_t cell, std::int64_t cells) const;

    /// The rows of `k_` or `v_` for some cells. They are copied to `gathered`, unless that is null.
    [[nodiscard]] Matrix rows_for(Matrix cache, std::int64_t row_bytes, std::int64_t cell, std::int64_t cells,
                                  std::byte* gathered) const;

    void add_values(const Matrix& rows, const Batch& batch) const;

    const Attention& a_;
    const Routines& routines_;
    FormatRoutines keys_;
    FormatRoutines values_;
    std::int64_t sequence_;
    std::int64_t count_;
    std::int64_t query_bytes_;
    std::int64_t sum_stride_;
    Scratch queries_;
    Scratch scores_;
    Scratch masks_;
    Scratch sums_;
    Matrix k_;  ///< A row for each cell.
    Matrix v_;
    std::array<Row, tile_queries> rows_;
};

}  // namespace ggml_openvino::kernels
