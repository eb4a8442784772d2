// This process through POSIX's exec and fork.

#include "os/process.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <new>
#include <sstream>
#include <string_view>

namespace ggml_openvino::os {
namespace {

namespace fs = std::filesystem;

std::vector<char*> pointers(std::vector<std::string>& words) {
    std::vector<char*> found;
    found.reserve(words.size() + 1);
    for (std::string& word : words) {
        found.push_back(word.data());
    }
    found.push_back(nullptr);
    return found;
}

/// Keeps a copy from speaking in the program's name, from running its handlers and from outstaying it.
void detach_from_program() {
    constexpr unsigned patience_seconds = 10;
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    for (const int number : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGSEGV, SIGTERM, SIGTRAP}) {
        std::signal(number, std::_Exit);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    alarm(patience_seconds);
}

}  // namespace

Environment process_environment() {
    Environment environment;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
            environment.emplace(text.substr(0, equals), text.substr(equals + 1));
        }
    }
    return environment;
}

std::vector<std::string> process_arguments() {
    std::vector<std::string> arguments;
    std::ifstream file("/proc/self/cmdline");
    for (std::string word; std::getline(file, word, '\0');) {
        arguments.push_back(word);
    }
    return arguments;
}

void set_variable(const std::string& name, const std::string& value) {
    ::setenv(name.c_str(), value.c_str(), /*replace=*/1);
}

ProcessId process_id() {
    return getpid();
}

fs::path own_program() {
    return fs::read_symlink("/proc/self/exe");
}

std::optional<fs::path> find_program(const std::string& name) {
    std::error_code ignored;
    if (name.find('/') != std::string::npos) {
        return fs::exists(name, ignored) ? std::optional<fs::path>(name) : std::nullopt;
    }
    const char* folders = std::getenv("PATH");
    std::istringstream stream(folders != nullptr ? folders : "/bin:/usr/bin");
    for (std::string folder; std::getline(stream, folder, ':');) {
        fs::path path = fs::path(folder.empty() ? "." : folder) / name;
        if (fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0) {
            return path;
        }
    }
    return std::nullopt;
}

std::error_code exec(const fs::path& program, std::vector<std::string> arguments,
                     const Environment& environment) {
    std::vector<std::string> variables;
    for (const auto& [name, value] : environment) {
        variables.emplace_back(name).append("=").append(value);
    }
    // Unlike execve, this gives a script with no first line to the shell.
    ::execvpe(program.c_str(), pointers(arguments).data(), pointers(variables).data());
    return {errno, std::generic_category()};
}

bool run_in_copy(std::span<std::byte> shared, const std::function<void(std::span<std::byte>)>& work) {
    void* mapping = mmap(nullptr, shared.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        throw std::bad_alloc();
    }
    const std::span mapped(static_cast<std::byte*>(mapping), shared.size());
    const pid_t child = fork();
    if (child == 0) {
        detach_from_program();
        work(mapped);
        std::_Exit(EXIT_SUCCESS);
    }
    while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    std::ranges::copy(mapped, shared.begin());
    munmap(mapping, mapped.size());
    return child > 0;
}

}  // namespace ggml_openvino::os
