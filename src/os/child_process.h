#pragma once

// Programs that this one starts and waits for, and what becomes of them when the user interrupts it.

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "os/process.h"

namespace ggml_openvino::os {

/// Thrown in place of dying from a signal, so that children end and temporary folders go.
struct Interrupted {
    int signal;

    /// Ends this process as the signal would have.
    void resume() const;
};

/// From now on, a signal to stop ends the running child, and the next look at a child throws Interrupted.
void defer_interrupts();
void throw_if_interrupted();

/// A program that writes all its output to a file, and does not outlive us. One runs at a time.
class ChildProcess {
public:
    /// The command starts with the path of a program. Throws std::system_error if that cannot be started.
    ChildProcess(const std::vector<std::string>& command, const Environment& environment,
                 const std::filesystem::path& log);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    [[nodiscard]] bool running();

    /// The exit status, or 128 and the signal's number.
    int wait();

    /// Asks it to end, and waits.
    int stop();

private:
    struct Spawned;

    std::unique_ptr<Spawned> spawned_;
};

}  // namespace ggml_openvino::os
