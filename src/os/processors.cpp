// Affinity through the scheduler's calls, and the topology and the quota from /sys.

#include "os/processors.h"

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <set>

#include "os/control_groups.h"
#include "os/library.h"

namespace ggml_openvino::os {
namespace {

namespace fs = std::filesystem;

// A bitset is an array of longs with bit 0 first, as the kernel's mask is.

CpuSet affinity_of(pid_t thread) {
    CpuSet cpus;
    sched_getaffinity(thread, sizeof cpus, reinterpret_cast<cpu_set_t*>(&cpus));
    return cpus;
}

void set_affinity(pid_t thread, const CpuSet& cpus) {
    sched_setaffinity(thread, sizeof cpus, reinterpret_cast<const cpu_set_t*>(&cpus));
}

/// Without a limit, the time is "max" or -1.
std::optional<int> quota_of(const ControlGroup& group) {
    std::int64_t time = 0;
    std::int64_t period = 0;
    if (group.is_unified) {
        std::ifstream(group.folder / "cpu.max") >> time >> period;
    } else {
        std::ifstream(group.folder / "cpu.cfs_quota_us") >> time;
        std::ifstream(group.folder / "cpu.cfs_period_us") >> period;
    }
    return time > 0 && period > 0 ? std::optional(static_cast<int>((time + period - 1) / period))
                                  : std::nullopt;
}

}  // namespace

CpuSet thread_affinity() {
    return affinity_of(0);
}

CpuSet openmp_places() {
    const auto binds = [](const Library& library, const char* name) {
        auto* const policy = library.find<int()>(name);
        return policy != nullptr && library.address_of("omp_get_num_places") != nullptr && policy() != 0;
    };
    const Library openmp = Library::first(binds, "omp_get_proc_bind");
    CpuSet cpus;
    for (int place = 0; openmp && place < openmp.find<int()>("omp_get_num_places")(); ++place) {
        std::vector<int> numbers(
            static_cast<std::size_t>(openmp.find<int(int)>("omp_get_place_num_procs")(place)));
        openmp.find<void(int, int*)>("omp_get_place_proc_ids")(place, numbers.data());
        for (const int number : numbers) {
            cpus.set(static_cast<std::size_t>(number));
        }
    }
    return cpus;
}

Priority thread_priority() {
    return {sched_getscheduler(0), getpriority(PRIO_PROCESS, 0)};
}

Processors count_processors(const CpuSet& cpus, const fs::path& root) {
    std::set<std::size_t> cores;  // By their first CPU.
    for (std::size_t cpu = 0; cpu < cpus.size(); ++cpu) {
        if (cpus[cpu]) {
            const auto siblings =
                fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu);
            cores.insert(number_in(root / siblings).value_or(cpu));
        }
    }
    Processors found{static_cast<int>(cpus.count()), static_cast<int>(cores.size())};
    for (const ControlGroup& group : control_groups(root, "cpu")) {
        if (const std::optional<int> quota = quota_of(group)) {
            found.quota = std::min(*quota, found.quota.value_or(*quota));
        }
    }
    return found;
}

WidenedAffinity::WidenedAffinity(const CpuSet& cpus) {
    for (const pid_t thread : {0, getpid()}) {
        if (const CpuSet own = affinity_of(thread); (own | cpus) != own) {
            before_.emplace_back(thread, own);
            set_affinity(thread, own | cpus);
        }
    }
}

WidenedAffinity::~WidenedAffinity() {
    for (const auto& [thread, own] : before_) {
        set_affinity(thread, own);
    }
}

}  // namespace ggml_openvino::os
