#pragma once

// The parallel-for of the kernels. A job is divided into tasks, and a small one stays on the calling thread.

#include <algorithm>
#include <cstdint>
#include <functional>

#include "kernels/parallel/machine.h"

namespace ggml_openvino::kernels {

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) {
    return (a + b - 1) / b;
}

constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) {
    return ceil_div(a, b) * b;
}

/// How many threads `work` keeps busy, if it takes `grain` to repay waking one.
inline int threads_for(const Machine& machine, std::int64_t work, std::int64_t grain) {
    const int limit = machine.fork != nullptr ? std::max(machine.threads, 1) : 1;
    return static_cast<int>(std::clamp<std::int64_t>(work / grain, 1, limit));
}

/// The part of `run_tasks` for several threads.
void fork_tasks(const Machine& machine, int threads, std::int64_t count,
                const std::function<void(std::int64_t)>& task);

/// Calls `task(0)` to `task(count - 1)`, of fewer than 2^32, on `threads` threads. Each goes through a range
/// of its own in order, so what one task prefetches serves the next, and then helps with the others' ranges.
/// So that results repeat, a task must not depend on its thread. An exception is rethrown on the calling
/// thread.
template <typename Task>
void run_tasks(const Machine& machine, int threads, std::int64_t count, const Task& task) {
    if (threads > 1 && count > 1) {
        fork_tasks(machine, threads, count, std::cref(task));
        return;
    }
    for (std::int64_t i = 0; i < count; ++i) {
        task(i);
    }
}

/// Calls `work(begin, end)` on ranges that cover 0 to `count`.
template <typename Work>
void run_ranges(const Machine& machine, int threads, std::int64_t count, const Work& work) {
    const std::int64_t ranges = std::min<std::int64_t>(count, threads == 1 ? 1 : 4 * threads);
    const auto task = [&](std::int64_t i) { work(count * i / ranges, count * (i + 1) / ranges); };
    run_tasks(machine, threads, ranges, task);
}

}  // namespace ggml_openvino::kernels
