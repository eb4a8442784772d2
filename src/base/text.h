#pragma once

// Small helpers for the text of settings and messages.

#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ggml_openvino {

// These know only ASCII, whatever locale the host has set.
std::string_view trimmed(std::string_view text);
std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);

/// Trimmed, and without the quotes round it that a shell would have taken off. A file of variables keeps
/// them.
std::string_view unquoted(std::string_view text);

[[nodiscard]] bool starts_with_quote(std::string_view text);

/// What a word such as `on` or `false` stands for, in any case.
std::optional<bool> as_switch(std::string_view text);

/// The items of a list with commas or semicolons, unquoted. Those inside braces or brackets belong to their
/// item.
std::vector<std::string_view> items(std::string_view list);

/// OpenVINO's messages run over several lines, and a log line should not.
std::string one_line(const std::exception& error);

/// With `?` for each control character, so that a name from a file can neither break a line nor steer a
/// terminal.
std::string printable(std::string_view text);

/// The fewest insertions, deletions and substitutions that turn one text into the other.
std::size_t edit_distance(std::string_view from, std::string_view to);

}  // namespace ggml_openvino
