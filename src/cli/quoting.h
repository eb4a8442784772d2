#pragma once

// Writes the user's text into other languages, in which it must stay text.

#include <string>
#include <string_view>
#include <vector>

namespace ggml_openvino::cli {

/// A command line from which a shell reads the same words.
std::string shell_line(const std::vector<std::string>& words);

/// A line for a systemd unit that sets the variable.
std::string systemd_variable(std::string_view name, std::string_view value);

/// A Markdown code block that nothing in the text can end.
std::string markdown_block(std::string_view text);

}  // namespace ggml_openvino::cli
