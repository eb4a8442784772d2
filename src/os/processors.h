#pragma once

// Where this process's threads may run, and how the system schedules them.

#include <bitset>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

namespace ggml_openvino::os {

/// Logical CPUs, by number.
using CpuSet = std::bitset<4096>;

/// Those of the calling thread.
CpuSet thread_affinity();

/// Under OMP_PROC_BIND, an OpenMP runtime binds the thread that loads it to the first of its places. These
/// are all of them, or none if nothing is bound.
CpuSet openmp_places();

/// The calling thread's, which those that it starts inherit.
struct Priority {
    int policy;
    int nice;

    bool operator==(const Priority&) const = default;
};

Priority thread_priority();

struct Processors {
    int logical = 0;
    int cores = 0;               ///< Hyper-threads of one core count once.
    std::optional<int> quota{};  ///< How many a container's share of time would keep busy, rounded up.
};

Processors count_processors(const CpuSet& cpus, const std::filesystem::path& root = "/");

/// Gives the calling thread and the main one more CPUs while it lives. A new thread inherits the first's, and
/// libraries take the second's for those of the process.
class WidenedAffinity {
public:
    explicit WidenedAffinity(const CpuSet& cpus);
    ~WidenedAffinity();
    WidenedAffinity(const WidenedAffinity&) = delete;
    WidenedAffinity& operator=(const WidenedAffinity&) = delete;

private:
    std::vector<std::pair<int, CpuSet>> before_;  ///< By thread.
};

}  // namespace ggml_openvino::os
