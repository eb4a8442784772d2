#pragma once

// Runs one of llama.cpp's programs for a command, in a folder of its own, and explains its failure.

#include <filesystem>
#include <string>
#include <vector>

#include "os/child_process.h"

namespace ggml_openvino::cli {

using Words = std::vector<std::string>;

/// Empty if it cannot be read.
std::string read_file(const std::filesystem::path& path);

/// A private folder that lasts as long as this object. From the first on, interrupts are deferred, so that
/// it does go.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

/// Under `--verbose` it shows its command line, and at its end what the plug-in logged in it.
class Child : public os::ChildProcess {
public:
    Child(const Words& command, const os::Environment& environment, const std::filesystem::path& log);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    [[nodiscard]] std::string log() const { return read_file(log_); }

    /// Throws Error with what went wrong, and the lines of the log that best explain it.
    [[noreturn]] void fail(const std::string& what) const;

private:
    std::string name_;
    std::filesystem::path log_;
};

}  // namespace ggml_openvino::cli
