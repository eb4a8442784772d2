#pragma once

#include <CLI/CLI.hpp>

namespace ggml_openvino::cli {

// A subcommand that returns has succeeded. It throws CLI::RuntimeError(exit_check_failed) once it has
// reported what it found, and Error if it cannot do its job.
inline constexpr int exit_check_failed = 1;
inline constexpr int exit_error = 2;

void add_cache_commands(CLI::App& app);

}  // namespace ggml_openvino::cli
