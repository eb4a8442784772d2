#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/executable.h"
#include "cli/installation.h"

namespace ggml_openvino::cli {
namespace {

// As in a shell.
constexpr int exit_cannot_run = 126;
constexpr int exit_not_found = 127;

}  // namespace

void run(Words command) {
    if (command.empty()) {
        throw Error("run needs a command, as in 'ggml-openvino run -- llama-server -m model.gguf'");
    }
    // The plug-in reads the same settings, and gives their warnings itself.
    log::keep_only_errors();
    const std::optional<std::filesystem::path> program = find_program(command.front());
    if (!program) {
        log::error("cannot find {}; give its path, or add its folder to PATH", command.front());
        throw Exit{exit_not_found};
    }
    refuse_static_host(*program);
    const Environment environment = environment_for(command);
    const int error = become(*program, std::move(command), environment);
    log::error("cannot run {}: {}", program->string(), std::strerror(error));
    throw Exit{error == ENOENT ? exit_not_found : exit_cannot_run};
}

}  // namespace ggml_openvino::cli
