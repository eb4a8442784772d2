#pragma once

// A blob is a compiled model as bytes. Every program is imported from one, whether it is fresh or cached.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <ostream>
#include <span>

#include "os/file.h"

namespace ggml_openvino::runtime {

/// Writes a compiled model, which it keeps alive.
using Exporter = std::function<void(std::ostream&)>;

/// A compiled model as OpenVINO exports it. An export that is cut short throws.
struct Blob {
    /// At the end of an empty file, after `offset` bytes that are left alone.
    static Blob in_file(const os::File& file, std::uint64_t offset, const Exporter& exporter);

    /// In a file with no name or, if none has room, in memory.
    static Blob temporary(const Exporter& exporter);

    std::span<const std::byte> bytes;
    std::shared_ptr<const void> owner;
};

}  // namespace ggml_openvino::runtime
