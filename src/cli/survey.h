#pragma once

// Reads every entry of the cache and notes its state, for the `cache` command and for `doctor`.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/folder.h"

namespace ggml_openvino::cli {

/// What reading one entry's file showed.
struct Finding {
    store::EntryFile file;
    std::optional<store::Head> head;
    std::optional<store::Fault> fault;
    std::string problem;

    /// "ok", or the fault's name.
    [[nodiscard]] std::string_view status() const;
};

enum class Depth : std::uint8_t { head, whole };

/// Every entry, most recently used first.
std::vector<Finding> survey(const store::Folder& folder, Depth depth);

}  // namespace ggml_openvino::cli
