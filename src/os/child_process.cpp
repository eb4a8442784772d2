// Children through Boost.Process. Its first interface is the one that needs no compiled library.

#include "os/child_process.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/env.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/io.hpp>

#include <atomic>
#include <csignal>
#include <fstream>

namespace ggml_openvino::os {
namespace {

namespace process = boost::process::v1;

std::atomic<int> caught_signal{0};
std::atomic<pid_t> running_child{0};

void on_signal(int signal) {
    caught_signal = signal;
    if (const pid_t child = running_child; child > 0) {
        ::kill(child, SIGKILL);
    }
}

process::child spawn(const std::vector<std::string>& command, const Environment& environment,
                     const std::filesystem::path& log) {
    process::environment variables;
    for (const auto& [name, value] : environment) {
        variables.set(name, value);
    }
    std::ofstream(log).close();  // Boost would write over an earlier child's log without emptying it.
    return process::child(
        process::exe = command.front(), process::args = std::vector(command.begin() + 1, command.end()),
        variables, (process::std_in < process::null), ((process::std_out & process::std_err) > log),
        process::extend::on_exec_setup = [](auto&) { ::prctl(PR_SET_PDEATHSIG, SIGKILL); });
}

}  // namespace

struct ChildProcess::Spawned {
    process::child child;
};

void Interrupted::resume() const {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void defer_interrupts() {
    std::signal(SIGCHLD, SIG_DFL);  // While it is ignored, no child's status can be had.
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        if (std::signal(signal, on_signal) == SIG_IGN) {
            std::signal(signal, SIG_IGN);  // As under nohup.
        }
    }
}

void throw_if_interrupted() {
    if (caught_signal != 0) {
        throw Interrupted{caught_signal};
    }
}

ChildProcess::ChildProcess(const std::vector<std::string>& command, const Environment& environment,
                           const std::filesystem::path& log)
    : spawned_(std::make_unique<Spawned>(Spawned{spawn(command, environment, log)})) {
    running_child = spawned_->child.id();
    if (caught_signal != 0) {
        on_signal(caught_signal);
    }
}

/// Boost kills a child that is still running, and waits for it.
ChildProcess::~ChildProcess() {
    pid_t own = spawned_->child.id();
    running_child.compare_exchange_strong(own, 0);
}

bool ChildProcess::running() {
    const bool is_running = spawned_->child.running();
    if (!is_running) {
        running_child = 0;
    }
    throw_if_interrupted();
    return is_running;
}

int ChildProcess::wait() {
    while (running()) {
        spawned_->child.wait();
    }
    const int status = spawned_->child.native_exit_code();
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int ChildProcess::stop() {
    if (running()) {
        ::kill(spawned_->child.id(), SIGTERM);
    }
    return wait();
}

}  // namespace ggml_openvino::os
