#pragma once

// How well a cache has served all the processes that have used it. The figures are for people, and nothing
// depends on them: where they cannot be read they are 0, and where they cannot be written they stand still.

#include <cstdint>

namespace ggml_openvino::store {

class Folder;

struct Statistics {
    std::uint64_t hits = 0;
    std::uint64_t misses = 0;
    std::uint64_t saved_ms = 0;  ///< What the programs of those hits had taken to compile.
};

Statistics read_statistics(const Folder& folder);

/// Processes take turns, so no count is lost.
void add_statistics(const Folder& folder, const Statistics& more);

}  // namespace ggml_openvino::store
