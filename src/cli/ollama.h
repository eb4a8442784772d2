#pragma once

// An installation of Ollama. From 0.30 it starts upstream's llama-server from its lib/ollama/. Each folder in
// there that has a libggml-*.so is a backend: Ollama names that file in GGML_BACKEND_PATH, and puts the
// folder on LD_LIBRARY_PATH.

#include <filesystem>
#include <string>

#include "base/settings.h"
#include "cli/report.h"

namespace ggml_openvino::cli {

class Ollama {
public:
    /// Whether the file is Ollama's program, of any release.
    static bool is_program(const std::filesystem::path& file);

    /// A path, or a name on PATH. Throws if there is no such program.
    explicit Ollama(const std::string& program);

    [[nodiscard]] const std::filesystem::path& program() const { return program_; }
    [[nodiscard]] bool has_server() const;

    /// Throws if it is too old to have one.
    [[nodiscard]] std::filesystem::path server() const;

    /// Where `ollama install` puts the plug-in, and the plug-in's copy in there.
    [[nodiscard]] std::filesystem::path folder() const;
    [[nodiscard]] std::filesystem::path plugin() const;
    [[nodiscard]] bool has_plugin() const;

    /// Ollama's own settings that suit the plug-in, each with the user's value if there is one.
    [[nodiscard]] Environment variables() const;

    /// As `probe_host`, in its llama-server as it starts that: with its copy of the plug-in, or with ours.
    [[nodiscard]] std::string probe(bool with_copy) const;

private:
    std::filesystem::path program_;
    std::filesystem::path libraries_;
};

Report install_in_ollama(const Ollama& ollama);
Report uninstall_from_ollama(const Ollama& ollama);

}  // namespace ggml_openvino::cli
