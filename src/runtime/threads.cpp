// llama.cpp gives its thread pool, with `--cpu-mask` and `--prio`, to ggml's CPU backend alone. All that we
// see of it is the command line, and what that backend does to the calling thread.

#include "runtime/threads.h"

#include <algorithm>
#include <atomic>

#include "base/log.h"
#include "os/process.h"

namespace ggml_openvino::runtime {
namespace {

struct Allowance {
    os::CpuSet cpus = os::thread_affinity() | os::openmp_places();
    os::Processors processors = os::count_processors(cpus);
};

const Allowance& allowance() {
    static const Allowance at_load;
    return at_load;
}

bool is_mask_flag(std::string word) {
    std::ranges::replace(word, '_', '-');  // As llama.cpp does.
    return word.starts_with("--cpu-mask") || word.starts_with("--cpu-range") || word == "-C" ||
           word == "-Cb" || word == "-Cr" || word == "-Crb";
}

}  // namespace

ThreadPlan plan_threads(int wanted, const os::Processors& processors) {
    // Threads beyond the quota use it up early, and then all stand still for the rest of its period.
    const int threads = processors.quota && *processors.quota < (wanted > 0 ? wanted : processors.cores)
                            ? *processors.quota
                            : wanted;
    // With hyper-threading, OpenVINO fills both threads of each core of one socket before it uses the next.
    return {threads, threads > processors.cores};
}

ThreadPlan plan_threads(int wanted) {
    const ThreadPlan plan = plan_threads(wanted, allowance().processors);
    if (static std::atomic_flag told; plan.threads < wanted && !told.test_and_set()) {
        log::info("the container's CPU quota allows {} threads of {}", plan.threads, wanted);
    }
    return plan;
}

os::WidenedAffinity use_all_cpus() {
    return os::WidenedAffinity(allowance().cpus);
}

void check_placement() {
    static const os::Priority inherited = os::thread_priority();
    if (static std::atomic_flag checked; !checked.test() && !checked.test_and_set() &&
                                         std::ranges::any_of(os::process_arguments(), is_mask_flag)) {
        log::warning("--cpu-mask does not reach the plug-in's threads, which may use {} CPUs; taskset does",
                     allowance().cpus.count());
    }
    if (static std::atomic_flag told;
        !told.test() && os::thread_priority() != inherited && !told.test_and_set()) {
        log::warning("a priority that is set after the first graph does not reach the plug-in's threads");
    }
}

}  // namespace ggml_openvino::runtime
