#pragma once

// A blob is a compiled model as bytes. Every program is imported from one, whether it is fresh or cached.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <ostream>
#include <span>
#include <vector>

namespace ggml_openvino::runtime {

/// A compiled model as OpenVINO exports it.
struct Blob {
    /// What `write` gives, in a mapped file with no name in the first of the folders that has room. Failing
    /// that it is kept in memory.
    static Blob written_by(const std::vector<std::filesystem::path>& folders,
                           const std::function<void(std::ostream&)>& write);

    std::span<const std::byte> bytes;
    std::shared_ptr<const void> owner;
};

}  // namespace ggml_openvino::runtime
