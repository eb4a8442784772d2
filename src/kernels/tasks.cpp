#include "kernels/tasks.h"

#include <atomic>
#include <exception>

namespace ggml_openvino::kernels {

int threads_for(const Machine& machine, std::int64_t work, std::int64_t grain) {
    const int limit = machine.fork != nullptr ? std::max(machine.threads, 1) : 1;
    return static_cast<int>(std::clamp<std::int64_t>(work / grain, 1, limit));
}

void run_tasks(const Machine& machine, int threads, std::int64_t count,
               const std::function<void(std::int64_t)>& task) {
    if (threads <= 1 || count <= 1) {
        for (std::int64_t i = 0; i < count; ++i) {
            task(i);
        }
        return;
    }

    std::atomic<std::int64_t> next = 0;
    std::atomic_flag failed;
    std::exception_ptr failure;
    const auto claim = [&](int /*thread*/) {
        try {
            for (std::int64_t i = next++; i < count; i = next++) {
                task(i);
            }
        } catch (...) {
            if (!failed.test_and_set()) {
                failure = std::current_exception();
            }
        }
    };
    machine.fork(static_cast<int>(std::min<std::int64_t>(threads, count)), std::cref(claim));
    if (failure) {
        std::rethrow_exception(failure);
    }
}

}  // namespace ggml_openvino::kernels
