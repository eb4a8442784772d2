#pragma once

// A file's bytes in memory, without a second copy of a large one.

#include <cstddef>
#include <memory>
#include <span>

#include "os/file.h"

namespace ggml_openvino::os {

/// The first bytes of a file, in page-aligned memory.
struct MappedFile {
    /// Touching a mapping of a file that someone has cut short kills the process. So files up to this size
    /// are copied, and only those too large to hold twice are mapped.
    static constexpr std::size_t max_copied_size = std::size_t{64} << 20;

    /// It is shorter than `size` if the file is. Throws std::system_error.
    static MappedFile of(const File& file, std::size_t size);

    std::span<const std::byte> bytes;
    std::shared_ptr<const void> memory;
};

}  // namespace ggml_openvino::os
