// The shells filter the words by what has been typed, and find files and programs themselves.

#include "cli/completion.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"

namespace ggml_openvino::cli {
namespace {

constexpr std::string_view bash_script = R"script(_ggml_openvino() {
    local answer typed=${COMP_WORDS[COMP_CWORD]}
    [[ $typed == = ]] && typed=
    mapfile -t answer < <(ggml-openvino __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
    COMPREPLY=()
    case ${answer[0]} in
        words) mapfile -t COMPREPLY < <(compgen -W "${answer[*]:1}" -- "$typed") ;;
        folders) compopt -o dirnames ;;
        programs) compopt -o default; [[ $typed == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- "$typed") ;;
        *) compopt -o default ;;
    esac
}
complete -F _ggml_openvino ggml-openvino
)script";

constexpr std::string_view zsh_script = R"script(#compdef ggml-openvino
_ggml-openvino() {
    local -a answer
    answer=("${(@f)$(ggml-openvino __complete "${(@)words[2,CURRENT]}" 2>/dev/null)}")
    compset -P '--[a-z-]##='
    case $answer[1] in
        words) compadd -- "${(@)answer[2,-1]}" ;;
        folders) _files -/ ;;
        programs) _command_names -e ;;
        *) _files ;;
    esac
}
if [[ $funcstack[1] == _ggml-openvino ]]; then _ggml-openvino; else compdef _ggml-openvino ggml-openvino; fi
)script";

constexpr std::string_view fish_script = R"script(function __ggml_openvino
    set -l before (commandline -opc)
    set -l typed (commandline -ct)
    set -l answer (ggml-openvino __complete $before[2..-1] "$typed" 2>/dev/null)
    switch "$answer[1]"
        case words
            set -l flag (string match -r -- '^--[^=]*=' "$typed")
            string join \n -- "$flag"$answer[2..-1]
        case folders
            __fish_complete_directories "$typed"
        case programs
            __fish_complete_command
        case '*'
            __fish_complete_path "$typed"
    end
end
complete -c ggml-openvino -f -a '(__ggml_openvino)'
)script";

std::string one_of(const Words& words) {
    return fmt::format("words\n{}\n", fmt::join(words, "\n"));
}

/// By what the help calls it.
std::string completions_of(std::string_view value) {
    if (value == "DEVICE") {
        return one_of({"CPU", "GPU", "NPU"});
    }
    if (value == "SHELL") {
        return one_of({"bash", "zsh", "fish"});
    }
    if (value == "FOLDER") {
        return "folders\n";
    }
    if (value == "COMMAND" || value == "HOST" || value == "PROGRAM") {
        return "programs\n";
    }
    return value == "MODEL" ? "files\n" : "words\n";
}

}  // namespace

std::string_view completion_script(std::string_view shell) {
    if (shell != "bash" && shell != "zsh" && shell != "fish") {
        throw Error("there is no completion for '{}'; name bash, zsh or fish", shell);
    }
    return shell == "bash" ? bash_script : shell == "zsh" ? zsh_script : fish_script;
}

std::string complete(const CommandSyntax& root, Words words) {
    const std::string typed = words.empty() ? "" : words.back();
    words.resize(words.size() - (words.empty() ? 0 : 1));
    std::erase(words, "=");  // bash makes three words of --flag=value.

    const CommandSyntax* command = &root;
    const FlagSyntax* open_flag = nullptr;
    bool has_operand = false;
    bool after_dashes = false;
    for (const std::string& word : words) {
        if (open_flag != nullptr) {
            open_flag = nullptr;
        } else if (word == "--") {
            after_dashes = true;
        } else if (const FlagSyntax* flag = after_dashes ? nullptr : command->flag(word)) {
            open_flag = !flag->value.empty() && flag->name == word ? flag : nullptr;
        } else if (const CommandSyntax* inner = command->command(word)) {
            command = inner;
        } else {
            has_operand = true;
        }
    }

    const bool may_be_ours = open_flag != nullptr || (typed.starts_with("--") && !after_dashes);
    if (has_operand && (command->operand == "COMMAND" || !may_be_ours)) {
        return "files\n";  // The rest is the host's.
    }
    if (typed.find('=') != std::string::npos && open_flag == nullptr) {
        open_flag = command->flag(typed);
    }
    if (open_flag != nullptr) {
        return completions_of(open_flag->value);
    }
    Words names;
    if (typed.starts_with('-') && !after_dashes) {
        std::ranges::transform(command->flags, std::back_inserter(names), &FlagSyntax::name);
        if (has_operand && command->operand == "MODEL") {
            std::erase_if(names, is_shared_flag);
        }
    } else {
        std::ranges::transform(command->commands, std::back_inserter(names), &CommandSyntax::name);
    }
    return names.empty() ? completions_of(command->operand) : one_of(names);
}

}  // namespace ggml_openvino::cli
