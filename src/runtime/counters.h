#pragma once

// Counters of what the plug-in has done. Users and tests read them to see that it did the work.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace ggml_openvino::runtime {

using Counter = std::atomic<std::int64_t>;

/// What the whole process has done. docs/diagnostics.md says what each counter means.
class Counters {
public:
    Counter compiles{};
    Counter disk_hits{};
    Counter disk_writes{};
    Counter memory_hits{};
    Counter graphs_run{};
    Counter nodes_run{};
    Counter nodes_passed_on{};
    Counter live_programs{};
    Counter dispatch_ns{};
    Counter run_ns{};
    Counter bytes_hashed{};
    Counter bytes_staged{};
    Counter bytes_banked{};
    Counter threads{};
    Counter ops_proved{};

    void count_refusal(std::string_view op);

    [[nodiscard]] std::string json() const;

private:
    mutable std::mutex mutex_;
    std::map<std::string, std::int64_t> refused_ops_;
};

Counters& counters();

/// The name of the kernels in use.
std::string_view instruction_set();

/// Adds its lifetime to a counter of nanoseconds.
class Stopwatch {
public:
    explicit Stopwatch(Counter& total) : total_(total) {}
    Stopwatch(const Stopwatch&) = delete;
    Stopwatch& operator=(const Stopwatch&) = delete;
    ~Stopwatch() { total_ += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count(); }

private:
    Counter& total_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace ggml_openvino::runtime
