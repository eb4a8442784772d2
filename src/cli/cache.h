#pragma once

// The `cache` command and its subcommands.

#include <CLI/CLI.hpp>

namespace ggml_openvino::cli {

void add_cache_commands(CLI::App& app);

}  // namespace ggml_openvino::cli
