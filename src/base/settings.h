#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ggml_openvino {

enum class Target : std::uint8_t { cpu, portable, static_shapes };

/// As users spell it: "cpu", "portable" or "static".
std::string_view name(Target target);

/// The GGML_OPENVINO_* variables. Paths are absolute.
struct Settings {
    std::vector<std::string> devices;                ///< Upper case. They may not exist.
    std::map<std::string, std::string> properties;   ///< For OpenVINO, by upper-case name.
    std::optional<Target> target;                    ///< Unset: chosen by the device.
    std::optional<std::filesystem::path> cache_dir;  ///< Unset: no disk cache.
    std::uint64_t cache_max_size = 0;
    bool cache_only = false;
    std::optional<std::filesystem::path> stats;
    bool debug_input = false;
    bool debug_output = false;
    bool dump_cgraph = false;
    bool dump_ir = false;
    bool profiling = false;
    bool log_unsupported_ops = false;

    [[nodiscard]] Target target_for(std::string_view device) const;
};

using Environment = std::map<std::string, std::string, std::less<>>;

Environment process_environment();

/// Throws Error for a bad value, and warns of unknown names.
Settings parse_settings(const Environment& environment);

/// This process's settings, parsed at the first call. While a value is bad, every call throws Error.
const Settings& settings();

/// Every setting, as a section of --help.
std::string settings_help();

/// Every setting, as the manual's Markdown table.
std::string settings_markdown();

}  // namespace ggml_openvino
