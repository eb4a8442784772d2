#pragma once

#include <cstdint>

#include "kernels/attention.h"

namespace ggml_openvino::kernels {

/// A tile is at most this many queries by this many cells of the cache.
constexpr std::int64_t tile_queries = 96;
constexpr std::int64_t tile_cells = 256;

struct Query {
    std::int64_t token;
    std::int64_t head;
    std::int64_t sequence;
};

/// How attention's work is cut. A family is the queries that read the same K and V: every token of a group of
/// heads. A task takes a band of each family in a party, over a stretch of the cache.
///
/// A party is mostly one family. With few queries memory is the limit, and the heads of a cell lie side by
/// side. Then all the families of a sequence take turns at each tile, so that the cache is fetched in order.
struct Cut {
    std::int64_t group;
    std::int64_t groups;
    std::int64_t family_size;
    std::int64_t families;
    std::int64_t party = 1;
    std::int64_t parties;
    std::int64_t band;
    std::int64_t bands;
    std::int64_t tile = tile_cells;
    std::int64_t stretch;
    std::int64_t stretches;

    Cut(const Attention& a, int threads);

    [[nodiscard]] Query query(std::int64_t family, std::int64_t member) const {
        return {member / group, family % groups * group + member % group, family / groups};
    }

    /// Whether each cell of the cache is just a row for each group.
    [[nodiscard]] bool interleaves(const View& cache) const;
};

}  // namespace ggml_openvino::kernels
