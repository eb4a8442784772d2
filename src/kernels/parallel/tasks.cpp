// Work stealing over ranges of tasks.

#include "kernels/parallel/tasks.h"

#include <atomic>
#include <exception>
#include <vector>

namespace ggml_openvino::kernels {
namespace {

/// The tasks that one thread starts with, on a cache line of their own.
struct alignas(64) Range {
    std::atomic<std::int64_t> next;
    std::int64_t end;

    /// A finished range is only read, so that all threads can look at it at once.
    std::int64_t claim() { return next.load(std::memory_order_relaxed) < end ? next++ : end; }
};

}  // namespace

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

    const auto workers = static_cast<int>(std::min<std::int64_t>(threads, count));
    std::vector<Range> ranges(workers);
    for (int w = 0; w < workers; ++w) {
        ranges[w].next.store(count * w / workers, std::memory_order_relaxed);
        ranges[w].end = count * (w + 1) / workers;
    }

    std::atomic_flag failed;
    std::exception_ptr failure;
    const auto claim = [&](int worker) {
        try {
            for (int w = 0; w < workers; ++w) {
                Range& range = ranges[(worker + w) % workers];
                for (std::int64_t i = range.claim(); i < range.end; i = range.claim()) {
                    task(i);
                }
            }
        } catch (...) {
            if (!failed.test_and_set()) {
                failure = std::current_exception();
            }
        }
    };
    machine.fork(workers, std::cref(claim));
    if (failure) {
        std::rethrow_exception(failure);
    }
}

}  // namespace ggml_openvino::kernels
