#pragma once

// Finds out whether some nodes treat each row of a batch by itself, and along which axis each of their
// tensors has those rows. A row is all that belongs to one token.

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "graph/capture.h"

namespace ggml_openvino::device {

/// Whether the node is a matmul on one matrix of weights.
bool is_projection(const graph::Capture& capture, const graph::Node& node);

/// The rows that such a matmul gets.
std::int64_t rows_of(const graph::Capture& capture, const graph::Node& projection);

/// Whether each row of the result, along ggml's axis 0, comes from the same row of the sources alone.
bool works_along_rows(const graph::Node& node);

/// The rows run along this axis and on through all later ones. In a root they lie one after the other.
struct RowAxis {
    int axis = 0;
    std::int64_t per_row = 1;  ///< Of the axis's elements.
    std::int64_t step = 0;     ///< The bytes between two of those.
    std::int64_t planes = 1;   ///< M-RoPE's positions have all rows once for each of their sections.

    bool operator==(const RowAxis&) const = default;
};

class RowAxes {
public:
    /// [width, 1, rows] may be rows of one head, or sequences of one token. If axes are `lowered`, it counts
    /// as the latter, and gets the tiles of [width, rows].
    RowAxes(const graph::Capture& capture, std::int64_t rows, bool lowered)
        : capture_(capture), rows_(rows), lowered_(lowered) {}

    /// Whether the node treats each row by itself too. After a no, nothing more may be asked.
    [[nodiscard]] bool add(const graph::Node& node);

    /// Nothing if the tensor is the same for all rows, or if there is only one.
    [[nodiscard]] std::optional<RowAxis> of(graph::TensorId tensor) const;

private:
    [[nodiscard]] bool is_of_a_known_kind(const graph::Node& node) const;
    [[nodiscard]] bool operands_fit(const graph::Node& node);
    [[nodiscard]] std::optional<RowAxis> find(graph::TensorId tensor, bool lowered) const;

    // These say whether the use agrees with the tensor's layout and with its other uses.
    [[nodiscard]] bool use_rows(graph::TensorId tensor);
    [[nodiscard]] bool use_whole(graph::TensorId tensor);
    [[nodiscard]] bool use_positions(graph::TensorId tensor);

    /// Whether it has rows as the result does, along an axis that is lower by `shift`.
    [[nodiscard]] bool follows(graph::TensorId tensor, graph::TensorId result, int shift = 0);

    const graph::Capture& capture_;
    std::int64_t rows_;
    bool lowered_;
    std::map<graph::TensorId, RowAxis> axes_;
    std::set<graph::TensorId> whole_;  ///< Roots.
    std::set<graph::TensorId> made_;   ///< Roots.
};

}  // namespace ggml_openvino::device
