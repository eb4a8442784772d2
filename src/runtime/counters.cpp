// The counters as JSON, for hosts and for GGML_OPENVINO_STATS.

#include "runtime/counters.h"

#include <nlohmann/json.hpp>

#include "kernels/simd/isa.h"

namespace ggml_openvino::runtime {

void Counters::count_refusal(std::string_view op) {
    const std::scoped_lock lock(mutex_);
    ++refused_ops_[std::string(op)];
}

std::string Counters::json() const {
    const std::scoped_lock lock(mutex_);
    const nlohmann::ordered_json all{
        {"compiles", compiles.load()},
        {"disk_hits", disk_hits.load()},
        {"disk_writes", disk_writes.load()},
        {"memory_hits", memory_hits.load()},
        {"graphs_run", graphs_run.load()},
        {"nodes_run", nodes_run.load()},
        {"nodes_passed_on", nodes_passed_on.load()},
        {"live_programs", live_programs.load()},
        {"dispatch_ns", dispatch_ns.load()},
        {"run_ns", run_ns.load()},
        {"bytes_hashed", bytes_hashed.load()},
        {"bytes_staged", bytes_staged.load()},
        {"bytes_banked", bytes_banked.load()},
        {"threads", threads.load()},
        {"ops_proved", ops_proved.load()},
        {"instruction_set", instruction_set()},
        {"refused_ops", refused_ops_},
    };
    return all.dump(2) + '\n';
}

std::string_view instruction_set() {
    return kernels::name(kernels::best_isa());
}

Counters& counters() {
    // Never destroyed, since hosts free backends in their own static destructors.
    static auto* const all = new Counters;
    return *all;
}

}  // namespace ggml_openvino::runtime
