// Work stealing over ranges of tasks. A thief takes the later half of what is left, so that both threads go
// on through memory in order.

#include "kernels/parallel/tasks.h"

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <span>

#include "kernels/parallel/scratch.h"

namespace ggml_openvino::kernels {
namespace {

/// The tasks that one thread has yet to begin, on a cache line of their own.
class alignas(64) Range {
public:
    struct Bounds {
        std::uint32_t next = 0;
        std::uint32_t end = 0;
    };

    void assign(Bounds bounds) { bounds_.store(bounds, std::memory_order_relaxed); }

    std::optional<std::uint32_t> take_next() {
        for (Bounds old = bounds_.load(std::memory_order_relaxed); old.next < old.end;) {
            if (bounds_.compare_exchange_weak(old, {old.next + 1, old.end}, std::memory_order_relaxed)) {
                return old.next;
            }
        }
        return std::nullopt;
    }

    /// Only this range's own thread may call it, once the range is empty.
    bool steal_from(Range& other) {
        for (Bounds old = other.bounds_.load(std::memory_order_relaxed); old.next < old.end;) {
            const std::uint32_t middle = old.next + (old.end - old.next) / 2;
            if (other.bounds_.compare_exchange_weak(old, {old.next, middle}, std::memory_order_relaxed)) {
                assign({middle, old.end});
                return true;
            }
        }
        return false;
    }

private:
    std::atomic<Bounds> bounds_;
};

}  // namespace

void fork_tasks(const Machine& machine, int threads, std::int64_t count,
                const std::function<void(std::int64_t)>& task) {
    const auto workers = static_cast<int>(std::min<std::int64_t>(threads, count));
    const Scratch memory(workers * std::int64_t{sizeof(Range)});
    const std::span ranges(reinterpret_cast<Range*>(memory.bytes()), workers);
    for (int w = 0; w < workers; ++w) {
        std::construct_at(&ranges[w])
            ->assign({static_cast<std::uint32_t>(count * w / workers),
                      static_cast<std::uint32_t>(count * (w + 1) / workers)});
    }

    std::atomic_flag failed;
    std::exception_ptr failure;
    const auto claim = [&](int worker) {
        try {
            Range& own = ranges[worker];
            for (int victim = 1; victim < workers;) {
                while (const std::optional<std::uint32_t> next = own.take_next()) {
                    task(*next);
                }
                victim = own.steal_from(ranges[(worker + victim) % workers]) ? 1 : victim + 1;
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
