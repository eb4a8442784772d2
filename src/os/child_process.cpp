// Children through fork, waitpid and signals.

#include "os/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>

#include "os/posix.h"

namespace ggml_openvino::os {
namespace {

std::atomic<int> caught_signal{0};
std::atomic<pid_t> running_child{0};

void on_signal(int signal) {
    caught_signal = signal;
    if (const pid_t child = running_child; child > 0) {
        ::kill(child, SIGKILL);
    }
}

}  // namespace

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
    : id_(::fork()) {
    if (id_ < 0) {
        throw_errno();
    }
    if (id_ == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
        ::dup2(::open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600), STDOUT_FILENO);
        ::dup2(STDOUT_FILENO, STDERR_FILENO);
        ::dprintf(STDERR_FILENO, "%s\n", exec(command.front(), command, environment).message().c_str());
        ::_exit(127);
    }
    running_child = id_;
    if (caught_signal != 0) {
        on_signal(caught_signal);
    }
}

ChildProcess::~ChildProcess() {
    if (!status_) {
        running_child = 0;
        ::kill(id_, SIGKILL);
        ::waitpid(id_, nullptr, 0);
    }
}

bool ChildProcess::reap(bool block) {
    if (int status = 0; !status_ && ::waitpid(id_, &status, block ? 0 : WNOHANG) != 0) {
        running_child = 0;
        status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    throw_if_interrupted();
    return status_.has_value();
}

int ChildProcess::wait() {
    reap(true);
    return *status_;
}

int ChildProcess::stop() {
    if (running()) {
        ::kill(id_, SIGTERM);
    }
    return wait();
}

}  // namespace ggml_openvino::os
