#pragma once

// Small helpers for the text of settings and messages.

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace ggml_openvino {

// These know only ASCII, whatever locale the host has set.
std::string_view trimmed(std::string_view text);
std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);

/// The items of a list with commas, trimmed. Commas inside braces or brackets belong to their item.
std::vector<std::string_view> items(std::string_view list);

/// OpenVINO's messages run over several lines, and a log line should not.
std::string one_line(const std::exception& error);

/// The fewest insertions, deletions and substitutions that turn one text into the other.
std::size_t edit_distance(std::string_view from, std::string_view to);

}  // namespace ggml_openvino
