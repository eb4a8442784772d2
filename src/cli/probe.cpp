// Starts the host with the preloaded library, which answers in its place: see base/probe.h.

#include "cli/probe.h"

#include <cstring>

#include "base/error.h"
#include "base/probe.h"
#include "cli/child.h"
#include "cli/executable.h"
#include "cli/installation.h"
#include "os/binary.h"

namespace ggml_openvino::cli {

namespace fs = std::filesystem;

namespace {

std::string helper_program(const std::string& name) {
    const std::optional<fs::path> path = os::find_program(name);
    if (!path) {
        throw Error("cannot find {}, which is needed to try a library; add its folder to PATH", name);
    }
    return *path;
}

/// In the environment that holds this command, or else in that of the Python on PATH.
std::optional<fs::path> find_llama_cpp_python() {
    constexpr const char* library = "lib/libllama.so";
    std::error_code ignored;
    fs::path package = os::own_program().parent_path().parent_path() / "llama_cpp";
    if (const auto python = os::find_program("python3"); python && !fs::exists(package / library, ignored)) {
        // It is not imported, and not looked for in the working directory.
        const char* script =
            "import sys; sys.path[:] = filter(None, sys.path); import importlib.util as u; "
            "open(sys.argv[1], 'wb').write(u.find_spec('llama_cpp').origin.encode(errors='surrogateescape'))";
        const TemporaryFolder folder;
        Child({*python, "-c", script, folder / "module"}, os::process_environment(), folder / "log").wait();
        package = fs::path(read_file(folder / "module")).parent_path();
    }
    return package.is_absolute() && fs::exists(package / library, ignored) ? std::optional(package / library)
                                                                           : std::nullopt;
}

/// A process in which the probe meets the host.
Words probe_command(const fs::path& file, os::BinaryKind kind, Environment& environment) {
    // An extension module needs Python's own symbols. `python3` may be a script that only leads to Python.
    if (kind == os::BinaryKind::library && mentions(file, "PyInit_")) {
        const char* script =
            "import os, sys; os.environ[sys.argv[1]] = sys.argv[2]; os.execl(sys.executable, 'python3', "
            "'-V')";
        return {helper_program("python3"), "-c", script, probe::variable, file};
    }
    environment[probe::variable] = kind == os::BinaryKind::library ? file.string() : "";
    // Another library goes into a program that brings no libstdc++ of its own. The flag is for a host that
    // ignores preloads, and so reaches main().
    return kind == os::BinaryKind::library ? Words{helper_program("true")} : Words{file, "--version"};
}

}  // namespace

std::string probe_host(const std::string& host, const Environment& variables) {
    const std::optional<fs::path> file =
        fs::is_regular_file(host) ? fs::absolute(host) : os::find_program(host);
    if (!file) {
        throw Error("cannot find {}; give its path, or add its folder to PATH", host);
    }
    refuse_static_host(*file);
    const os::BinaryKind kind = os::binary_kind(*file);
    if ((kind != os::BinaryKind::library && kind != os::BinaryKind::dynamic_program) ||
        !(mentions(*file, "ggml") || mentions(*file, "llama"))) {
        throw Error(
            "{} is no x86-64 program or library that links ggml; give one such as llama-server, or "
            "llama-cpp-python's lib/libllama.so",
            file->string());
    }

    Environment environment = os::process_environment();
    environment.erase("GGML_BACKEND_PATH");
    for (const auto& [name, value] : variables) {
        environment[name] = value;
    }
    add_preload(environment);
    const Words command = probe_command(*file, kind, environment);
    const TemporaryFolder folder;
    Child child(command, environment, folder / "log");
    const int status = child.wait();
    const std::string log = child.log();
    const std::size_t line = log.rfind(probe::prefix);
    if (line == std::string::npos) {
        child.fail(fmt::format(
            "ended with status {} before it tried the plug-in; it must start by itself first:", status));
    }
    const std::size_t start = line + std::strlen(probe::prefix);
    std::string answer = log.substr(start, log.find('\n', start) - start);
    if (status != 0) {
        const bool old_runtime =
            answer.find("GLIBC") != std::string::npos || answer.find("CXXABI") != std::string::npos;
        throw Error("{}{}", answer,
                    old_runtime
                        ? "; update the host's libstdc++, or build ggml-openvino with the host's compiler"
                        : "");
    }
    return answer;
}

Words find_hosts() {
    Words found;
    for (const auto& host :
         {os::find_program("llama-server"), find_llama_cpp_python(), os::find_program("ollama")}) {
        if (host) {
            found.push_back(*host);
        }
    }
    return found;
}

}  // namespace ggml_openvino::cli
