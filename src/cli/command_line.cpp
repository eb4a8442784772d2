// Our flags may stand anywhere before the model or the program. After a model, those that llama.cpp has too
// are llama.cpp's, and the rest are still ours.

#include "cli/command_line.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/gguf.h"
#include "base/text.h"
#include "cli/quoting.h"

namespace ggml_openvino::cli {
namespace {

using Rest = std::span<const std::string>;

/// Words of other tools that are too far from ours for a typo.
constexpr auto synonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ls", "list"},
    {"show", "list"},
    {"info", "stats"},
    {"rm", "clear"},
    {"purge", "clear"},
    {"gc", "prune"},
    {"check", "verify"},
    {"add", "install"},
    {"remove", "uninstall"},
    {"benchmark", "bench"},
    {"exec", "run"},
    {"help", "--help"},
    {"version", "--version"},
    {"-v", "--verbose"},
    {"-d", "--device"},
    {"-dev", "--device"},
});

std::string_view name_in(std::string_view word) {
    return word.substr(0, word.find('='));
}

bool is_file_flag(std::string_view word) {
    return name_in(word) == "-m" || name_in(word) == "--model";
}

/// llama.cpp's ways to name a model.
bool is_model_flag(std::string_view word) {
    constexpr auto downloads = std::to_array<std::string_view>(
        {"-hf", "-hfr", "--hf-repo", "-mu", "--model-url", "-dr", "--docker-repo"});
    return is_file_flag(word) || std::ranges::count(downloads, name_in(word)) > 0;
}

std::optional<std::string> nearest_word(const CommandSyntax& command, const std::string& word) {
    const std::string given = lower_case(name_in(word));
    for (const auto& [theirs, ours] : synonyms) {
        if (theirs == given && (command.command(ours) != nullptr || command.flag(ours) != nullptr)) {
            return std::string(ours);
        }
    }
    Words known;
    std::ranges::transform(command.commands, std::back_inserter(known), &CommandSyntax::name);
    std::ranges::transform(command.flags, std::back_inserter(known), &FlagSyntax::name);
    std::erase(known, "-h");
    const auto distance = [&](const std::string& other) {
        return given.size() > 2 && other.starts_with(given) ? 1 : edit_distance(given, other);
    };
    const std::string nearest = std::ranges::min(known, {}, distance);
    return distance(nearest) <= 2 && given.size() > 2 ? std::optional(nearest) : std::nullopt;
}

class Divider {
public:
    Divider(const CommandSyntax& root, const Words& words)
        : command_(&root), path_(root.name), rest_(words) {}

    CommandLine divide() && {
        find_command();
        if (command_->operand == "COMMAND") {
            take_program();
        } else if (command_->operand == "MODEL") {
            take_job();
        } else {
            while (!rest_.empty() && rest_.front() != "--") {
                rest_.front().starts_with('-') ? take_flag() : take(line_.own, 1);
            }
            take(line_.own, rest_.size());
        }
        return std::move(line_);
    }

private:
    void take(Words& into, std::size_t count) {
        const Rest taken = rest_.first(std::min(count, rest_.size()));
        into.insert(into.end(), taken.begin(), taken.end());
        rest_ = rest_.subspan(taken.size());
    }

    /// With its value.
    void take_flag() {
        const FlagSyntax* flag = command_->flag(rest_.front());
        if (flag == nullptr) {
            reject(rest_);
        }
        take(line_.own, flag->value.empty() || rest_.front() != flag->name ? 1 : 2);
    }

    void find_command() {
        while (!command_->commands.empty() && !rest_.empty()) {
            if (const CommandSyntax* inner = command_->command(rest_.front())) {
                command_ = inner;
                path_ += ' ' + inner->name;
                take(line_.own, 1);
            } else {
                take_flag();
            }
        }
    }

    void take_program() {
        while (!rest_.empty() && rest_.front() != "--" && rest_.front().starts_with('-')) {
            take_flag();
        }
        take_after_dashes();
    }

    void take_after_dashes() {
        rest_ = rest_.subspan(!rest_.empty() && rest_.front() == "--" ? 1 : 0);
        take(line_.forwarded, rest_.size());
    }

    void take_job() {
        Words& flags = line_.forwarded;
        const auto starts_with_model = [&] { return !flags.empty() && !flags.front().starts_with('-'); };
        while (!rest_.empty() && rest_.front() != "--") {
            const bool after_model = starts_with_model() || std::ranges::any_of(flags, is_model_flag);
            const bool is_ours = command_->flag(rest_.front()) != nullptr &&
                                 !(after_model && is_shared_flag(name_in(rest_.front())));
            is_ours ? take_flag() : take(flags, 1);
        }
        take_after_dashes();

        if (starts_with_model()) {
            line_.model = flags.front();
            flags.erase(flags.begin());
        } else if (const auto flag = std::ranges::find_if(flags, is_model_flag); flag != flags.end()) {
            line_.model_flag = is_file_flag(*flag) ? "-m" : name_in(*flag);
            const bool is_joined = name_in(*flag) != *flag;
            if (!is_joined && flag + 1 == flags.end()) {
                throw Error("{} needs a model after it", *flag);
            }
            line_.model = is_joined ? flag->substr(flag->find('=') + 1) : flag[1];
            flags.erase(flag, flag + (is_joined ? 1 : 2));
        } else if (!flags.empty()) {
            reject(flags);
        }
        catch_late_flags();
    }

    /// llama.cpp has none of OpenVINO's names for devices, and no such flag for a cache.
    void catch_late_flags() const {
        const Words& flags = line_.forwarded;
        for (std::size_t i = 0; i < flags.size(); ++i) {
            const std::string_view name = name_in(flags[i]);
            const std::string value = name != flags[i]       ? flags[i].substr(name.size() + 1)
                                      : i + 1 < flags.size() ? flags[i + 1]
                                                             : "";
            const std::string kind = upper_case(value.substr(0, value.find_first_of(".,")));
            if (name == "--cache-dir" ||
                (name == "--device" && (kind == "CPU" || kind == "GPU" || kind == "NPU"))) {
                throw Error("{} is llama.cpp's after the model; put it first, as in: {} {} MODEL", name,
                            path_, shell_line({std::string(name), value}));
            }
        }
    }

    /// The first of the words is the mistake.
    [[noreturn]] void reject(Rest words) const {
        const std::string& word = words.front();
        const bool is_root = command_->command("run") != nullptr;
        const std::optional<std::string> nearest = nearest_word(*command_, word);
        if (!nearest && (is_root || command_->operand == "COMMAND")) {
            if (const auto advice = advice_on_model_for_program({words.begin(), words.end()})) {
                throw Error("{}", *advice);
            }
        }
        std::string remedy = fmt::format("'{} --help' lists them", path_);
        if (nearest) {
            remedy = fmt::format("did you mean '{}'?", *nearest);
        } else if (command_->operand == "MODEL") {
            remedy = "llama.cpp's flags go after the model";
        } else if (is_root && (word == "--" || os::find_program(word))) {
            remedy = fmt::format("to start a program, type: {} run -- {}", path_,
                                 shell_line({words.begin() + (word == "--" ? 1 : 0), words.end()}));
        }
        throw Error("'{}' is no {} of '{}'; {}", word, word.starts_with('-') ? "flag" : "command", path_,
                    remedy);
    }

    const CommandSyntax* command_;
    std::string path_;
    Rest rest_;
    CommandLine line_;
};

}  // namespace

CommandLine divide(const CommandSyntax& root, const Words& words) {
    return Divider(root, words).divide();
}

std::optional<std::string> advice_on_model_for_program(const Words& words) {
    const std::string& first = words.front();
    const bool is_flag = first.starts_with('-');
    if (is_flag ? std::ranges::none_of(words, is_model_flag) || std::ranges::count(words, "--") > 0
                : !lower_case(first).ends_with(".gguf") && !is_gguf(first)) {
        return std::nullopt;
    }
    return fmt::format(
        "a model needs one of llama.cpp's programs; type: ggml-openvino run -- llama-server {}{}",
        is_flag ? "" : "-m ", shell_line(words));
}

}  // namespace ggml_openvino::cli
