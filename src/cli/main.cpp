#include "base/log.h"
#include "base/settings.h"
#include "base/text.h"
#include "cli/commands.h"

#include <cstdio>
#include <exception>

namespace ggml_openvino::cli {
namespace {

int run(int argc, char** argv) {
    CLI::App app("Looks after ggml-openvino, the OpenVINO plug-in for llama.cpp.", "ggml-openvino");
    app.set_version_flag("--version", "ggml-openvino " GGML_OPENVINO_VERSION);
    app.require_subcommand(0, 1);
    add_cache_commands(app);
    try {
        app.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
        // Not as a footer, whose indents some versions of CLI11 strip.
        fmt::print("{}\n{}", trimmed(app.help()),
                   app.get_subcommands().empty() ? '\n' + settings_help() : "");
        return 0;
    } catch (const CLI::RuntimeError& verdict) {
        return verdict.get_exit_code();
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
        const int status = cli::run(argc, argv);
        if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) {
            return status;
        }
        log::error("cannot write to standard output");
    } catch (const std::exception& error) {
        log::write(log::Level::error, error.what());
    }
    return cli::exit_error;
}
