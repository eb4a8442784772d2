#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/scratch.h"

namespace ggml_openvino::lower {

/// Holds what one extension op makes for others, during one run at a time. Memory is used again once its last
/// reader is done, in whatever order OpenVINO runs them.
class Stash {
public:
    /// Forgets the last run, which may have failed midway. The memory stays.
    void clear();

    /// Uninitialized memory, until `release` has been called `readers` times.
    std::span<std::byte> put(std::size_t name, std::int64_t size, int readers);

    // These throw if nothing has the name.
    std::span<std::byte> get(std::size_t name);
    void release(std::size_t name);

private:
    struct Item {
        kernels::Buffer buffer;
        std::size_t name = 0;
        std::span<std::byte> memory;
        int readers = 0;
    };

    Item& find(std::size_t name);

    std::vector<Item> items_;  ///< As many as were ever in use at once, which is a few.
};

}  // namespace ggml_openvino::lower
