#pragma once

// What ROPE's parameters mean, as tables of plain numbers. It builds no nodes: rules/rope.cpp does.

#include <cstdint>
#include <vector>

#include "graph/graph.h"

namespace ggml_openvino::lower {

/// Every mode of ROPE, reduced to one formula with constants for each channel `c` of a head:
///
///     angle = position[section[c]] * frequency[c] / frequency_factor[pair[c]]
///     y[c]  = x[c] * cos(angle) * cos_gain[c] + x[partner[c]] * sin(angle) * sin_gain[c]
struct Rope {
    static bool understands(const graph::Operation& rope);

    struct Pairs {
        std::int64_t first_channel;
        std::int64_t count;
        bool adjacent;  ///< Otherwise the two of a pair are `count` apart.
    };

    /// The channels that the op turns, and how many positions it takes for each token.
    struct Reach {
        Pairs pairs;
        std::int32_t sections;
    };
    static Reach reach(const graph::Operation& rope);

    /// Throws if the rotated channels do not fit in a head.
    Rope(const graph::Operation& rope, std::int64_t head_size);

    /// The channels, so ordered that each of the first half has its partner at the same place in the second.
    /// Those that do not turn are paired at will, and an odd one out comes twice.
    [[nodiscard]] std::vector<std::int32_t> halves() const;

    Pairs pairs{};
    std::int32_t sections = 1;  ///< Positions for each token.
    std::vector<std::int32_t> section;
    std::vector<std::int32_t> pair;
    std::vector<std::int32_t> partner;
    std::vector<float> frequency;
    std::vector<float> cos_gain;
    std::vector<float> sin_gain;
};

}  // namespace ggml_openvino::lower
