// The `ggml-openvino` command: it parses the arguments, starts the chosen command and sets the exit status.

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <functional>

#include "base/error.h"
#include "base/log.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/typed_path.h"
#include "cli/cache.h"
#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/installation.h"
#include "cli/ollama.h"
#include "os/child_process.h"

namespace ggml_openvino::cli {
namespace {

struct Arguments {
    CommandLine line;
    Job job;
    BenchOptions bench;
    std::string host;
    std::string ollama = "ollama";
    std::string shell;
    bool json = false;
};

/// Each stands for a setting, so that it reaches the plug-in in any child.
void add_shared_flags(CLI::App& command) {
    const auto add = [&](const char* name, const char* value, const char* description, auto set) {
        command.add_option_function<std::string>(name, set, description)
            ->type_name(value)
            ->trigger_on_parse()
            ->check(
                [](const std::string& given) { return trimmed(given).empty() ? "its value is empty" : ""; });
    };
    add("--device", "DEVICE", "CPU, GPU, GPU.N or NPU, in place of GGML_OPENVINO_DEVICE",
        [](const std::string& device) { os::set_variable("GGML_OPENVINO_DEVICE", device); });
    add("--cache-dir", "FOLDER", "The model cache's folder, or off", [](const std::string& folder) {
        // A program may change its working directory before it loads the plug-in.
        const std::string_view given = unquoted(folder);
        os::set_variable("GGML_OPENVINO_COMPILED_MODEL_CACHE_DIR",
                         as_switch(given) ? folder : parse_path(given, os::process_environment()).string());
    });
    command
        .add_flag_callback(
            "--verbose", [] { os::set_variable("GGML_OPENVINO_VERBOSITY", "verbose"); },
            "Show all that the plug-in logs, and the programs that are started")
        ->trigger_on_parse();
    for (CLI::App* inner : command.get_subcommands({})) {
        add_shared_flags(*inner);
    }
}

CommandSyntax syntax_of(const CLI::App& command) {
    CommandSyntax syntax{command.get_name(), {}, {}, {}};
    for (const CLI::Option* option : command.get_options()) {
        if (option->get_positional() && syntax.operand.empty()) {
            syntax.operand = option->get_name();
        }
        for (const std::string& name : option->get_lnames()) {
            syntax.flags.push_back(
                {"--" + name, option->get_items_expected_min() > 0 ? option->get_type_name() : ""});
        }
        for (const std::string& name : option->get_snames()) {
            syntax.flags.push_back({'-' + name, ""});
        }
    }
    for (const CLI::App* inner : command.get_subcommands({})) {
        syntax.commands.push_back(syntax_of(*inner));
    }
    return syntax;
}

void add_bench_flags(CLI::App& command, BenchOptions& options) {
    const auto add_count = [&](const char* name, int& count, int least, const char* description) {
        command.add_option(name, count, description)
            ->type_name("N")
            ->capture_default_str()
            ->check(CLI::Range(least, 1'000'000).description(""));
    };
    command.add_flag("--report", options.report, "Add doctor and check, as Markdown with no personal paths");
    add_count("--rounds", options.rounds, 1, "How often each is measured");
    add_count("--prompt-tokens", options.size.prompt, 1, "The length of the prompt");
    add_count("--answer-tokens", options.size.answer, 2, "How many tokens are generated");
}

void add_commands(CLI::App& app, Arguments& given) {
    const auto add_json = [&](CLI::App* command) {
        command->add_flag("--json", given.json, "Print one JSON object");
        return command;
    };
    // Only for the help, since CLI11 never sees these words.
    const auto describe_forwarded = [&](CLI::App* command, const char* name, const char* description) {
        command->add_option(name, given.line.forwarded, description)->type_name("");
        return command;
    };
    const auto add_job = [&](const char* name, const std::function<Report(const Job&)>& work,
                             const char* description) {
        CLI::App* command = add_json(app.add_subcommand(name, description));
        command
            ->add_option("MODEL", given.line.model, "A GGUF file; or -m FILE or -hf REPO, as for llama.cpp")
            ->type_name("");
        describe_forwarded(command, "FLAGS", "llama.cpp's own, such as -c 8192 -fa on");
        command
            ->add_option("--llama-cpp", given.job.llama_cpp,
                         "The folder of llama.cpp's programs, if not on PATH")
            ->type_name("FOLDER");
        return command->callback([&given, name, work] {
            if (given.line.model.empty()) {
                throw Error("{0} needs a MODEL, as in 'ggml-openvino {0} model.gguf'", name);
            }
            given.job.model = given.line.model;
            given.job.model_flag = given.line.model_flag;
            given.job.flags = given.line.forwarded;
            if (given.job.model_flag != "-m") {
                log::info("llama.cpp downloads {} first, unless it has it", given.job.model);
            }
            deliver(work(given.job), given.json);
        });
    };

    describe_forwarded(app.add_subcommand("run", "Start a program with the plug-in"), "COMMAND",
                       "A program and its arguments, as in -- llama-server -m model.gguf")
        ->footer(
            "The program takes this process's place, so its signals and exit status are its own. Otherwise "
            "the status is 127 if it is not found, 126 if it cannot run, and 2 on any other error.")
        ->callback([&] { run(given.line.forwarded); });

    add_json(app.add_subcommand("path", "Print the plug-in's path, for GGML_BACKEND_PATH"))->callback([&] {
        const std::string path = plugin_path();
        deliver({{{"path", path}}, path + '\n'}, given.json);
    });

    CLI::App* examine =
        add_json(app.add_subcommand("doctor", "Examine devices, drivers, settings, the cache and a host"));
    examine
        ->add_option("HOST", given.host,
                     "llama-server, ollama, a libllama.so or the like; by default, all that are found")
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
    CLI::App* measure = add_job(
        "bench", [&given](const Job& job) { return bench(job, given.bench); },
        "Measure a model's speed with the plug-in and without");
    add_bench_flags(*measure, given.bench);
    measure->footer(
        "Without --device, each device is measured. Exit status: 0 on success, 1 if the plug-in ran on no "
        "device, 2 on any error.");
    add_cache_commands(app);

    CLI::App* ollama = app.add_subcommand("ollama", "Put the plug-in into Ollama, or take it out");
    const auto add_ollama = [&](const char* name, Report (*work)(const Ollama&), const char* description) {
        add_json(ollama->add_subcommand(name, description))
            ->callback([&given, work] { deliver(work(Ollama(given.ollama)), given.json); })
            ->add_option("--ollama", given.ollama, "Ollama's program, if not on PATH")
            ->type_name("PROGRAM");
    };
    add_ollama("install", install_in_ollama,
               "Copy the plug-in and OpenVINO, and print the service's settings");
    add_ollama("uninstall", uninstall_from_ollama, "Remove those copies");

    app.add_subcommand("completion", "Print a script for tab completion")
        ->callback([&] { fmt::print("{}", completion_script(given.shell)); })
        ->add_option("SHELL", given.shell, "bash, zsh or fish")
        ->required()
        ->type_name("");
    add_shared_flags(app);
}

int dispatch(const Words& words) {
    CLI::App app("Runs llama.cpp with ggml-openvino, its OpenVINO plug-in.", "ggml-openvino");
    app.set_version_flag("--version", "ggml-openvino " GGML_OPENVINO_VERSION);
    app.require_subcommand(0, 1);
    Arguments given;
    add_commands(app, given);
    const CommandSyntax syntax = syntax_of(app);
    if (!words.empty() && words.front() == completion_request) {
        fmt::print("{}", complete(syntax, {words.begin() + 1, words.end()}));
        return 0;
    }
    given.line = divide(syntax, words);
    try {
        app.parse(Words(given.line.own.rbegin(), given.line.own.rend()));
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

    // CLI11 can demand a subcommand, but then it does not list them.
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
