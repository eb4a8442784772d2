#pragma once

#include "store/descriptor.h"

#include <cstddef>
#include <memory>
#include <span>

namespace ggml_openvino::store {

/// The first bytes of a file, in page-aligned memory.
struct Image {
    /// Touching a mapping of a file that someone has cut short kills the process. So files up to this size
    /// are copied, and only those too large to hold twice are mapped.
    static constexpr std::size_t max_copied_size = std::size_t{64} << 20;

    /// It is shorter than `size` if the file is. Throws std::system_error.
    static Image of(const Descriptor& file, std::size_t size);

    std::span<const std::byte> bytes;
    std::shared_ptr<const void> memory;
};

}  // namespace ggml_openvino::store
