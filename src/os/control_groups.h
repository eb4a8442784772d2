#pragma once

// Linux's control groups, through which a container limits its memory and its processor time.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace ggml_openvino::os {

struct ControlGroup {
    std::filesystem::path folder;
    bool is_unified;  ///< Of the second version, whose files have other names.
};

/// This process's groups for a controller such as "memory", and their ancestors, whose limits hold too.
std::vector<ControlGroup> control_groups(const std::filesystem::path& root, std::string_view controller);

/// The number after `label` at the start of a line, or with no label the file's first.
std::optional<std::size_t> number_in(const std::filesystem::path& path, std::string_view label = "");

}  // namespace ggml_openvino::os
