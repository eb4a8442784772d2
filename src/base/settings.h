#pragma once

// The user's settings, which all come from the environment. The plug-in and the command read the same ones.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/process.h"

namespace ggml_openvino {

enum class TargetKind : std::uint8_t { cpu, portable, static_shapes };

/// As users spell it: "cpu", "portable" or "static".
std::string_view name(TargetKind target);

/// The form of weights for which the user gives up their own codes.
enum class Requantize : std::uint8_t { off, int4, int8 };

/// What the plug-in writes to standard error whatever the host's log level, beside why it is not used.
enum class Verbosity : std::uint8_t { quiet, normal, verbose };

/// The GGML_OPENVINO_* variables. Paths are absolute.
struct Settings {
    std::vector<std::string> devices;                ///< Upper case. They may not exist.
    std::map<std::string, std::string> properties;   ///< For OpenVINO, by upper-case name.
    std::optional<TargetKind> target;                ///< Unset: chosen by the device.
    std::optional<std::filesystem::path> cache_dir;  ///< Unset: no disk cache.
    Requantize requantize = Requantize::off;
    std::uint64_t cache_max_size = 0;
    bool cache_only = false;
    std::optional<std::filesystem::path> stats;
    Verbosity verbosity = Verbosity::normal;
    bool devices_are_chosen = false;  ///< By the user, rather than by default.
    bool debug_input = false;
    bool debug_output = false;
    bool dump_cgraph = false;
    bool dump_ir = false;
    bool profiling = false;
    bool log_unsupported_ops = false;

    [[nodiscard]] TargetKind target_for(std::string_view device) const;
};

using os::Environment;

/// Throws Error for a bad value, and warns of unknown names.
Settings parse_settings(const Environment& environment);

/// This process's settings, parsed at the first call. While a value is bad, every call throws Error.
const Settings& settings();

/// Every setting, as a section of --help.
std::string settings_help();

/// Every setting, as the manual's Markdown table.
std::string settings_markdown();

}  // namespace ggml_openvino
