#include "cli/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/error.h"

namespace ggml_openvino::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<int> caught_signal{0};
std::atomic<pid_t> running_child{0};

void on_signal(int signal) {
    caught_signal = signal;
    if (const pid_t child = running_child; child > 0) {
        ::kill(child, SIGKILL);
    }
}

void throw_if_interrupted() {
    if (caught_signal != 0) {
        throw Interrupted{caught_signal};
    }
}

std::vector<char*> pointers(Words& words) {
    std::vector<char*> found;
    for (std::string& word : words) {
        found.push_back(word.data());
    }
    found.push_back(nullptr);
    return found;
}

/// Ours and llama.cpp's errors if there are any, or else the end.
std::vector<std::string> telling_lines(const std::string& log) {
    constexpr std::size_t most = 8;
    std::vector<std::string> all;
    std::vector<std::string> errors;
    std::istringstream stream(log);
    for (std::string line; std::getline(stream, line);) {
        if (line.empty()) {
            continue;
        }
        const auto has = [&](const char* mark) { return line.find(mark) != std::string::npos; };
        if ((has("ggml-openvino: cannot") || has(" E ") || has("error")) && errors.size() < most) {
            errors.push_back(line);
        }
        all.push_back(line);
    }
    all.erase(all.begin(), all.end() - static_cast<std::ptrdiff_t>(std::min(most, all.size())));
    return errors.empty() ? all : errors;
}

}  // namespace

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

int become(const fs::path& program, Words arguments, const Environment& environment) {
    Words variables;
    for (const auto& [name, value] : environment) {
        variables.push_back(fmt::format("{}={}", name, value));
    }
    // Unlike execve, this gives a script with no first line to the shell.
    ::execvpe(program.c_str(), pointers(arguments).data(), pointers(variables).data());
    return errno;
}

std::string read_file(const fs::path& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(content).str();
}

Scratch::Scratch() {
    std::signal(SIGCHLD, SIG_DFL);  // While it is ignored, no child's status can be had.
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        if (std::signal(signal, on_signal) == SIG_IGN) {
            std::signal(signal, SIG_IGN);  // As under nohup.
        }
    }
    // It may hold a socket, whose path has at most 107 bytes.
    constexpr std::size_t longest = 64;
    const char* given = std::getenv("TMPDIR");
    const std::string parent =
        given != nullptr && *given == '/' && std::strlen(given) <= longest ? given : "/tmp";
    std::string name = parent + "/ggml-openvino-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
        throw Error("cannot make a folder in {}: {}; set TMPDIR", parent, std::strerror(errno));
    }
    path_ = name;
}

Scratch::~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

Child::Child(const Words& command, const Environment& environment, fs::path log)
    : name_(fs::path(command.front()).filename()), log_(std::move(log)), id_(::fork()) {
    if (id_ < 0) {
        throw Error("cannot start {}: {}", name_, std::strerror(errno));
    }
    if (id_ == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
        ::dup2(::open(log_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600), STDOUT_FILENO);
        ::dup2(STDOUT_FILENO, STDERR_FILENO);
        ::dprintf(STDERR_FILENO, "%s\n", std::strerror(become(command.front(), command, environment)));
        ::_exit(127);
    }
    running_child = id_;
    if (caught_signal != 0) {
        on_signal(caught_signal);
    }
}

Child::~Child() {
    if (!status_) {
        running_child = 0;
        ::kill(id_, SIGKILL);
        ::waitpid(id_, nullptr, 0);
    }
}

bool Child::reap(bool block) {
    if (int status = 0; !status_ && ::waitpid(id_, &status, block ? 0 : WNOHANG) != 0) {
        running_child = 0;
        status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    throw_if_interrupted();
    return status_.has_value();
}

int Child::wait() {
    reap(true);
    return *status_;
}

int Child::stop() {
    if (running()) {
        ::kill(id_, SIGTERM);
    }
    return wait();
}

void Child::fail(const std::string& what) const {
    throw_if_interrupted();
    std::string message = fmt::format("{} {}", name_, what);
    const std::vector<std::string> lines = telling_lines(log());
    for (const std::string& line : lines) {
        message += "\n    " + line;
    }
    if (lines.empty()) {
        // llama.cpp can exit before its logger has written.
        message += " it printed nothing, so start it by itself to see why";
    }
    throw Error("{}", message);
}

}  // namespace ggml_openvino::cli
