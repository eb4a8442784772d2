#pragma once

// Tab completion. Each shell's script only asks the command what may come next, so none can fall behind it.

#include <string>
#include <string_view>

#include "cli/child.h"
#include "cli/syntax.h"

namespace ggml_openvino::cli {

/// The scripts give this as the first argument, and then the words before the cursor's, and that one.
inline constexpr std::string_view completion_request = "__complete";

/// Throws unless the shell is bash, zsh or fish.
std::string_view completion_script(std::string_view shell);

/// A line that is `files`, `folders`, `programs`, or `words` with a further line for each.
std::string complete(const CommandSyntax& root, Words words);

}  // namespace ggml_openvino::cli
