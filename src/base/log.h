#pragma once

// The log. In the plug-in it leads to the host's logger, and in the command to standard error.

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

namespace ggml_openvino::log {

enum class Level { debug, info, warning, error };

/// Receives whole lines, prefix and newline included.
using Sink = void (*)(Level level, const std::string& line);

/// Lines go to standard error until a sink is set, and again once it is null.
void set_sink(Sink sink);

/// For where another part of the product gives the same warnings.
void keep_only_errors();

void write(Level level, std::string_view message);

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
    write(Level::debug, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
    write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
    write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
    write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace ggml_openvino::log
