#include "host/isolation.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <new>

#include "host/abi.h"

namespace ggml_openvino::host {
namespace {

constexpr unsigned patience_seconds = 10;

/// Keeps the child from speaking in the program's name, and from running the program's handlers. A log
/// callback may need a lock, such as Python's, whose holder was not copied.
void detach_from_program(const Library& ggml) {
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    for (const int number : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGSEGV, SIGTERM, SIGTRAP}) {
        std::signal(number, std::_Exit);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    alarm(patience_seconds);

    using Logger = void(LogLevel, const char*, void*);
    if (auto* set_logger = ggml.find<void(Logger*, void*)>("ggml_log_set")) {
        set_logger([](LogLevel, const char*, void*) {}, nullptr);
    }
    if (auto* on_abort = ggml.find<void(void (*)(const char*))>("ggml_set_abort_callback")) {
        on_abort([](const char*) { std::_Exit(EXIT_FAILURE); });
    }
}

bool returns(const Experiment& experiment, std::span<std::byte> findings) noexcept try {
    experiment(findings);
    return true;
} catch (...) {
    return false;
}

}  // namespace

bool run_isolated(const Library& ggml, std::span<std::byte> findings, const Experiment& experiment) {
    // The outcome follows the findings. An exit status would be lost in a program that reaps its children.
    const std::size_t size = findings.size() + 1;
    void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        throw std::bad_alloc();
    }
    const std::span shared(static_cast<std::byte*>(mapping), size);
    const auto run = [&] { shared.back() = std::byte{returns(experiment, shared.first(findings.size()))}; };

    const pid_t child = fork();
    if (child == 0) {
        detach_from_program(ggml);
        run();
        std::_Exit(EXIT_SUCCESS);
    }
    if (child < 0) {
        run();  // A program that may not fork is served all the same, at its own risk.
    }
    while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }

    std::ranges::copy(shared.first(findings.size()), findings.begin());
    const bool returned = shared.back() != std::byte{};
    munmap(mapping, size);
    return returned;
}

}  // namespace ggml_openvino::host
