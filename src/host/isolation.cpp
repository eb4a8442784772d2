// The child reports through shared memory, since an exit status is lost in a program that reaps its children.

#include "host/isolation.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "host/abi.h"
#include "os/process.h"

namespace ggml_openvino::host {
namespace {

/// The program's callbacks may need a lock, such as Python's, whose holder was not copied.
void drop_callbacks(const GgmlLibrary& ggml) {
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

bool run_isolated(const GgmlLibrary& ggml, std::span<std::byte> findings, const Experiment& experiment) {
    // The findings, and then whether the experiment returned.
    std::vector<std::byte> report(findings.size() + 1);
    const auto run = [&](std::span<std::byte> shared) {
        drop_callbacks(ggml);
        shared.back() = std::byte{returns(experiment, shared.first(findings.size()))};
    };
    if (!os::run_in_copy(report, run)) {
        // A program that may not fork is served all the same, at its own risk.
        report.back() = std::byte{returns(experiment, std::span(report).first(findings.size()))};
    }
    std::copy_n(report.begin(), findings.size(), findings.begin());
    return report.back() != std::byte{};
}

}  // namespace ggml_openvino::host
