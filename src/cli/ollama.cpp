// Follows Ollama's ml/path.go, discover/runner.go and llm/llama_server.go.

#include "cli/ollama.h"

#include <cstdlib>

#include "base/error.h"
#include "cli/installation.h"
#include "cli/probe.h"

namespace ggml_openvino::cli {

namespace fs = std::filesystem;

bool Ollama::is_program(const fs::path& file) {
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) &&
           (file.filename() == "ollama" || fs::canonical(file, ignored).filename() == "ollama");
}

Ollama::Ollama(const std::string& program) {
    const std::optional<fs::path> found = os::find_program(program);
    if (!found || !fs::is_regular_file(*found)) {
        throw Error(
            "cannot find the program {}; install Ollama, or give the path of its program with --ollama",
            program);
    }
    program_ = fs::canonical(*found);
    libraries_ = program_.parent_path().parent_path() / "lib/ollama";
    if (const fs::path beside = program_.parent_path() / "lib/ollama";
        !fs::is_directory(libraries_) && fs::is_directory(beside)) {
        libraries_ = beside;
    }
}

bool Ollama::has_server() const {
    return fs::exists(libraries_ / "llama-server");
}

fs::path Ollama::server() const {
    if (!has_server()) {
        throw Error("{} has no llama-server in {}, as Ollama before 0.30 has not; use a later Ollama",
                    program_.string(), libraries_.string());
    }
    return libraries_ / "llama-server";
}

fs::path Ollama::folder() const {
    return libraries_ / "ggml-openvino";  // The preloaded library knows this name too.
}

fs::path Ollama::plugin() const {
    return folder() / plugin_name;
}

bool Ollama::has_plugin() const {
    return fs::exists(plugin());
}

Environment Ollama::variables() const {
    Environment wanted{
        // It takes the device's memory for VRAM, and would choose 32k from 23 GiB on and 256k from 47.
        // This is its choice for a CPU.
        {"OLLAMA_CONTEXT_LENGTH", "4096"},
        // It turns that off for a device that it does not know.
        {"OLLAMA_FLASH_ATTENTION", "1"},
    };
    if (has_plugin()) {
        // It would choose among its backends by their free memory, model by model.
        wanted["OLLAMA_LLM_LIBRARY"] = folder().filename();
    }
    for (auto& [name, value] : wanted) {
        if (const char* given = std::getenv(name.c_str()); given != nullptr && *given != '\0') {
            value = given;
        }
    }
    return wanted;
}

std::string Ollama::probe(bool with_copy) const {
    const fs::path host = server();
    if (with_copy) {
        // A service has nothing else on that path, so neither may this.
        return probe_host(host, {{"LD_LIBRARY_PATH", libraries_.string() + ':' + folder().string()},
                                 {"GGML_BACKEND_PATH", plugin()}});
    }
    const char* given = std::getenv("LD_LIBRARY_PATH");
    const std::string further = given != nullptr && *given != '\0' ? fmt::format(":{}", given) : "";
    return probe_host(host, {{"LD_LIBRARY_PATH", libraries_.string() + further}});
}

}  // namespace ggml_openvino::cli
