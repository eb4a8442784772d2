#pragma once

// This process: who it is, what it was started with, and how it hands over to another program.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <vector>

namespace ggml_openvino::os {

using Environment = std::map<std::string, std::string, std::less<>>;
using ProcessId = std::int64_t;

Environment process_environment();

/// With the program's name first.
std::vector<std::string> process_arguments();

/// For this process and its children. No other thread may be running.
void set_variable(const std::string& name, const std::string& value);

ProcessId process_id();
std::filesystem::path own_program();

/// As a shell finds it: on PATH, unless the name has a slash.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// Puts the program in this process's place. Returns only if that fails.
std::error_code exec(const std::filesystem::path& program, std::vector<std::string> arguments,
                     const Environment& environment);

/// Runs `work` in a silent copy of this process that has no other threads, and none of the program's signal
/// handlers. What `work` writes to its argument arrives in `shared`, even if it then crashes or takes over
/// ten seconds. Returns false, having done nothing, if no copy can be made.
bool run_in_copy(std::span<std::byte> shared, const std::function<void(std::span<std::byte>)>& work);

}  // namespace ggml_openvino::os
