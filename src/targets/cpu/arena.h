#pragma once

// The arena holds the tensors that pass between fused kernels, out of OpenVINO's sight: see
// memory_planning.h.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/parallel/scratch.h"

namespace ggml_openvino::cpu {

/// Holds what one fused kernel makes for others, during one run at a time. Memory is used again once its last
/// reader is done, in whatever order OpenVINO runs them.
class Arena {
public:
    /// Forgets the last run, which may have failed midway. The memory stays.
    void clear();

    /// Uninitialized memory, until `release` has been called `readers` times.
    std::span<std::byte> put(std::size_t index, std::int64_t size, int readers);

    // These throw if nothing has the index.
    std::span<std::byte> get(std::size_t index);
    void release(std::size_t index);

private:
    struct Item {
        kernels::AlignedBuffer buffer;
        std::size_t index = 0;
        std::span<std::byte> memory;
        int readers = 0;
    };

    Item& find(std::size_t index);

    std::vector<Item> items_;  ///< As many as were ever in use at once, which is a few.
};

}  // namespace ggml_openvino::cpu
