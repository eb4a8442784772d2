#pragma once

// Divides a command line between this command and its host before CLI11 sees it, which would read -hf as
// -h -f, and rewrite [a,b].

#include <optional>
#include <string>

#include "cli/child.h"
#include "cli/syntax.h"

namespace ggml_openvino::cli {

struct CommandLine {
    Words own;        ///< For CLI11.
    Words forwarded;  ///< The program of `run`, or llama.cpp's flags.
    std::string model;
    std::string model_flag = "-m";  ///< By which llama.cpp takes the model.
};

/// Throws Error for a word that is no command or flag, with what may have been meant.
CommandLine divide(const CommandSyntax& root, const Words& words);

/// What to type instead, if these words start with a model or its flag where `run` needs a program.
std::optional<std::string> advice_on_model_for_program(const Words& words);

}  // namespace ggml_openvino::cli
