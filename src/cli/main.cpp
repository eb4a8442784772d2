// The `ggml-openvino` command: it parses the arguments, starts the chosen command and sets the exit status.

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <exception>

#include "base/log.h"
#include "base/settings.h"
#include "base/text.h"
#include "cli/cache.h"
#include "cli/commands.h"
#include "cli/installation.h"
#include "os/child_process.h"

namespace ggml_openvino::cli {
namespace {

struct Arguments {
    Job job;
    std::string host;
    Words forwarded;
    bool json = false;
};

/// Takes the words that are for the host out of the command line. CLI11 would read -hf as -h -f, and
/// rewrite [a,b].
Words take_forwarded(const CLI::App& app, Words& words) {
    const std::string name = words.empty() ? "" : words.front();
    if (name != "run" && name != "check" && name != "warm") {
        return {};
    }
    const CLI::App* command = app.get_subcommand(name);
    Words own{name};
    Words forwarded;
    bool wants_model = name != "run";
    for (auto word = words.begin() + 1; word != words.end(); ++word) {
        const bool is_flag = word->starts_with('-');
        const CLI::Option* option =
            is_flag ? command->get_option_no_throw(word->substr(0, word->find('='))) : nullptr;
        if (*word == "--" || (name == "run" && !is_flag)) {
            forwarded.insert(forwarded.end(), word + (is_flag ? 1 : 0), words.end());
            break;
        }
        if (option != nullptr) {
            own.push_back(*word);
            if (option->get_items_expected_min() > 0 && word->find('=') == std::string::npos &&
                word + 1 != words.end()) {
                own.push_back(*++word);
            }
        } else if (wants_model || name == "run") {
            own.push_back(*word);  // If it is a flag, CLI11 names the mistake.
            wants_model = wants_model && is_flag;
        } else {
            forwarded.push_back(*word);
        }
    }
    words = own;
    return forwarded;
}

void add_commands(CLI::App& app, Arguments& given) {
    const auto add_json = [&](CLI::App* command) {
        command->add_flag("--json", given.json, "Print one JSON object");
        return command;
    };
    // Only for the help, since CLI11 never sees these words.
    const auto describe_forwarded = [&](CLI::App* command, const char* name, const char* description) {
        command->add_option(name, given.forwarded, description)->type_name("");
        return command;
    };
    const auto add_job = [&](const char* name, Report (*work)(const Job&), const char* description) {
        CLI::App* command = add_json(app.add_subcommand(name, description));
        command->add_option("MODEL", given.job.model, "A GGUF file")->required()->type_name("");
        describe_forwarded(command, "FLAGS", "llama.cpp's own, such as -c 8192 -fa on");
        command
            ->add_option("--llama-cpp", given.job.llama_cpp,
                         "The folder of llama.cpp's programs, if not on PATH")
            ->type_name("FOLDER");
        return command->callback([&given, work] {
            given.job.flags = given.forwarded;
            deliver(work(given.job), given.json);
        });
    };

    describe_forwarded(app.add_subcommand("run", "Start a program with the plug-in"), "COMMAND",
                       "A program and its arguments, as in -- llama-server -m model.gguf")
        ->footer(
            "The program takes this process's place, so its signals and exit status are its own. Otherwise "
            "the status is 127 if it is not found, 126 if it cannot run, and 2 on any other error.")
        ->callback([&] { run(given.forwarded); });

    add_json(app.add_subcommand("path", "Print the plug-in's path, for GGML_BACKEND_PATH"))->callback([&] {
        const std::string path = plugin_path();
        deliver({{{"path", path}}, path + '\n'}, given.json);
    });

    CLI::App* examine =
        add_json(app.add_subcommand("doctor", "Examine devices, drivers, settings, the cache and a host"));
    examine->add_option("HOST", given.host, "A program such as llama-server, or a libllama.so")
        ->type_name("");
    examine->footer("Exit status: 0 if all is well, 1 if there is a problem, 2 on any error.")->callback([&] {
        deliver(doctor(given.host), given.json);
    });

    add_job("check", check, "See whether a model runs whole, and agrees with ggml's CPU backend")
        ->footer(
            "Runs llama-perplexity twice, with the flags that follow MODEL. Exit status: 0 if both hold, 1 "
            "if either does not, 2 on any error.");
    add_job("warm", warm, "Fill the cache for a llama-server with these flags")
        ->footer(
            "Such a server then runs under GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY=1. Exit status: 0 on "
            "success, 2 on any error.");
    add_cache_commands(app);
}

int dispatch(Words words) {
    CLI::App app("Runs llama.cpp with ggml-openvino, its OpenVINO plug-in.", "ggml-openvino");
    app.set_version_flag("--version", "ggml-openvino " GGML_OPENVINO_VERSION);
    app.require_subcommand(0, 1);
    Arguments given;
    add_commands(app, given);
    given.forwarded = take_forwarded(app, words);
    try {
        app.parse(Words(words.rbegin(), words.rend()));
    } catch (const CLI::CallForHelp&) {
        // Not as a footer, whose indents some versions of CLI11 strip.
        fmt::print("{}\n{}", trimmed(app.help()),
                   app.get_subcommands().empty() ? '\n' + settings_help() : "");
        return 0;
    } catch (const Exit& exit) {
        return exit.status;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : exit_error;
    }

    // CLI11 can demand a subcommand, but then it no longer names a misspelt one.
    const CLI::App* chosen = &app;
    while (!chosen->get_subcommands().empty()) {
        chosen = chosen->get_subcommands().front();
    }
    if (!chosen->get_subcommands({}).empty()) {
        std::fputs(app.help().c_str(), stderr);
        return exit_error;
    }
    return 0;
}

}  // namespace
}  // namespace ggml_openvino::cli

int main(int argc, char** argv) {
    using namespace ggml_openvino;
    try {
        const int status = cli::dispatch({argv + std::min(argc, 1), argv + argc});
        if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) {
            return status;
        }
        log::error("cannot write to standard output");
    } catch (const os::Interrupted& interrupted) {
        interrupted.resume();
    } catch (const std::exception& error) {
        log::write(log::Level::error, error.what());
    }
    return cli::exit_error;
}
