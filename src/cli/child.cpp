// When a child fails, the few lines of its log that look like errors become part of our message.

#include "cli/child.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/error.h"
#include "base/log.h"
#include "base/settings.h"
#include "cli/quoting.h"
#include "os/directory.h"

namespace ggml_openvino::cli {
namespace {

namespace fs = std::filesystem;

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

bool is_verbose() try { return settings().verbosity == Verbosity::verbose; } catch (const Error&) {
    return false;  // `doctor` goes on past a bad setting.
}

}  // namespace

std::string read_file(const fs::path& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(content).str();
}

TemporaryFolder::TemporaryFolder() {
    os::defer_interrupts();
    // It may hold a socket, whose path has at most 107 bytes.
    constexpr std::size_t longest = 64;
    const char* given = std::getenv("TMPDIR");
    const std::string parent =
        given != nullptr && *given == '/' && std::strlen(given) <= longest ? given : "/tmp";
    try {
        path_ = os::create_temporary_directory(parent + "/ggml-openvino-");
    } catch (const std::system_error& error) {
        throw Error("cannot make a folder in {}: {}; set TMPDIR", parent, error.code().message());
    }
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

Child::Child(const Words& command, const os::Environment& environment, const fs::path& log) try
    : ChildProcess(command, environment, log), name_(fs::path(command.front()).filename()), log_(log) {
    if (is_verbose()) {
        log::info("started {}", shell_line(command));
    }
} catch (const std::system_error& error) {
    throw Error("cannot start {}: {}", fs::path(command.front()).filename().string(), error.code().message());
}

Child::~Child() {
    std::istringstream lines(is_verbose() ? log() : "");
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("ggml-openvino: ")) {
            std::fputs((line + '\n').c_str(), stderr);
        }
    }
}

void Child::fail(const std::string& what) const {
    os::throw_if_interrupted();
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
