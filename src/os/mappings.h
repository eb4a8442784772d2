#pragma once

// The files that this process has mapped into its memory, whoever mapped them.

#include <cstdint>
#include <filesystem>
#include <vector>

namespace ggml_openvino::os {

struct FileMapping {
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    std::filesystem::path file;  ///< With links resolved. It may have been removed since.

    [[nodiscard]] bool holds(const void* address) const {
        const auto number = reinterpret_cast<std::uintptr_t>(address);
        return start <= number && number < end;
    }
};

std::vector<FileMapping> file_mappings();

}  // namespace ggml_openvino::os
