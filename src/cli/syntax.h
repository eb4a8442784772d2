#pragma once

// The commands and flags that main.cpp declares, as plain values for those who read a command line ahead of
// CLI11, or complete one.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace ggml_openvino::cli {

/// Every command takes these, but after a model they are llama.cpp's.
inline bool is_shared_flag(std::string_view name) {
    return name == "--device" || name == "--cache-dir" || name == "--verbose";
}

struct FlagSyntax {
    std::string name;   ///< With its dashes.
    std::string value;  ///< What the help calls its value, such as FOLDER. Empty for a switch.
};

struct CommandSyntax {
    std::string name;
    std::string operand;  ///< What the help calls its first word that is no flag, such as MODEL.
    std::vector<FlagSyntax> flags;
    std::vector<CommandSyntax> commands;

    /// Null if it has no such flag. The word may go on with `=value`.
    [[nodiscard]] const FlagSyntax* flag(std::string_view word) const {
        const auto found = std::ranges::find(flags, word.substr(0, word.find('=')), &FlagSyntax::name);
        return found != flags.end() ? &*found : nullptr;
    }

    [[nodiscard]] const CommandSyntax* command(std::string_view word) const {
        const auto found = std::ranges::find(commands, word, &CommandSyntax::name);
        return found != commands.end() ? &*found : nullptr;
    }
};

}  // namespace ggml_openvino::cli
