#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/settings.h"

namespace ggml_openvino::cli {

using Words = std::vector<std::string>;

/// As a shell finds it: on PATH, unless the name has a slash.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// Replaces this process. If that fails, returns the error's number.
int become(const std::filesystem::path& program, Words arguments, const Environment& environment);

/// Empty if it cannot be read.
std::string read_file(const std::filesystem::path& path);

/// Thrown in place of dying from a signal, so that children end and scratch folders go.
struct Interrupted {
    int signal;
};

/// A private folder that lasts as long as this object. From the first on, a signal to stop ends the running
/// child and is thrown as Interrupted.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

/// A program that writes all its output to a file, and does not outlive us. One runs at a time.
class Child {
public:
    Child(const Words& command, const Environment& environment, std::filesystem::path log);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    [[nodiscard]] bool running() { return !reap(false); }

    /// The exit status, or 128 and the signal's number.
    int wait();

    /// Asks it to end, and waits.
    int stop();

    [[nodiscard]] std::string log() const { return read_file(log_); }

    /// Throws Error with what went wrong, and the lines of the log that best explain it.
    [[noreturn]] void fail(const std::string& what) const;

private:
    bool reap(bool block);

    std::string name_;
    std::filesystem::path log_;
    pid_t id_;
    std::optional<int> status_;
};

}  // namespace ggml_openvino::cli
