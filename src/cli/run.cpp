// `run`: the user's program takes this process's place, in an environment that brings in the plug-in.

#include <system_error>

#include "base/error.h"
#include "base/log.h"
#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/executable.h"
#include "cli/installation.h"
#include "cli/ollama.h"

namespace ggml_openvino::cli {
namespace {

// As in a shell.
constexpr int exit_cannot_run = 126;
constexpr int exit_not_found = 127;

/// Ollama passes its environment on to each llama-server that it starts.
void suit_ollama(const Ollama& ollama, Environment& environment) try {
    std::ignore = ollama.server();
    for (const auto& [name, value] : ollama.variables()) {
        environment[name] = value;
    }
} catch (const Error& error) {
    log::error("cannot load: {}", error.what());
}

}  // namespace

void run(Words command) {
    if (command.empty()) {
        throw Error("run needs a command, as in 'ggml-openvino run -- llama-server -m model.gguf'");
    }
    // The plug-in reads the same settings, and gives their warnings itself.
    log::keep_only_errors();
    const std::optional<std::filesystem::path> program = os::find_program(command.front());
    if (const std::optional<std::string> advice = advice_on_model_for_program(command)) {
        log::error("{}", *advice);
        throw Exit{program ? exit_cannot_run : exit_not_found};
    }
    if (!program) {
        log::error("cannot find {}; give its path, or add its folder to PATH", command.front());
        throw Exit{exit_not_found};
    }
    refuse_static_host(*program);
    Environment environment = environment_for(command);
    if (Ollama::is_program(*program) && command.size() > 1 &&
        (command[1] == "serve" || command[1] == "start")) {
        suit_ollama(Ollama(*program), environment);
    }
    const std::error_code error = os::exec(*program, std::move(command), environment);
    log::error("cannot run {}: {}", program->string(), error.message());
    throw Exit{error == std::errc::no_such_file_or_directory ? exit_not_found : exit_cannot_run};
}

}  // namespace ggml_openvino::cli
