// Runs a test's graph through ggml's scheduler, and keeps the log.

#include "rig/plugin.h"

#include <ggml-cpu.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace ggml_openvino::rig {
namespace {

std::mutex log_mutex;
std::string log_text;

ggml_backend_reg_t registry() {
    static auto* const loaded = [] {
        setenv("GGML_OPENVINO_COMPILED_MODEL_CACHE_DIR", "off", 1);
        ggml_log_set(
            [](ggml_log_level, const char* text, void*) {
                const std::scoped_lock lock(log_mutex);
                log_text += text;
            },
            nullptr);
        return ggml_backend_load(PLUGIN_PATH);
    }();
    GGML_ASSERT(loaded != nullptr);
    return loaded;
}

template <typename Function>
Function function(const char* name) {
    return reinterpret_cast<Function>(ggml_backend_reg_get_proc_address(registry(), name));
}

}  // namespace

ggml_backend_dev_t plugin_device() {
    return ggml_backend_reg_dev_get(registry(), 0);
}

nlohmann::json plugin_counters() {
    return nlohmann::json::parse(function<const char* (*)()>("ggml_backend_openvino_stats")());
}

std::string take_log() {
    const std::scoped_lock lock(log_mutex);
    return std::exchange(log_text, {});
}

Outcome run_in_plugin(const GraphSpec& spec, int threads) {
    const ggml_backend_ptr plugin(ggml_backend_dev_init(plugin_device(), nullptr));
    const ggml_backend_ptr cpu(ggml_backend_cpu_init());
    function<ggml_backend_set_n_threads_t>("ggml_backend_set_n_threads")(plugin.get(), threads);
    ggml_backend_cpu_set_n_threads(cpu.get(), 1);

    Outcome outcome;
    GraphBuilder& builder = *(outcome.buffers = std::make_shared<GraphBuilder>());
    spec(builder);
    builder.allocate_lasting(ggml_backend_dev_buffer_type(plugin_device()));

    std::array backends{plugin.get(), cpu.get()};
    const ggml_backend_sched_ptr scheduler(ggml_backend_sched_new(backends.data(), nullptr, backends.size(),
                                                                  GGML_DEFAULT_GRAPH_SIZE,
                                                                  /*parallel=*/false, /*op_offload=*/false));
    GraphBuilder small;
    ggml_backend_sched_set_tensor_backend(scheduler.get(), smallest_graph(small), plugin.get());
    GGML_ASSERT(ggml_backend_sched_reserve(scheduler.get(), small.graph()));

    for (int i = 0; i < ggml_graph_n_nodes(builder.graph()); ++i) {
        ggml_tensor* node = ggml_graph_node(builder.graph(), i);
        if (!ggml().computes_nothing(*reinterpret_cast<const host::GgmlTensor*>(node))) {
            ++outcome.ops;
            const bool supported = ggml_backend_supports_op(plugin.get(), node);
            ggml_backend_sched_set_tensor_backend(scheduler.get(), node,
                                                  supported ? plugin.get() : cpu.get());
        }
    }
    GGML_ASSERT(ggml_backend_sched_alloc_graph(scheduler.get(), builder.graph()));
    builder.fill();

    const nlohmann::json before = plugin_counters();
    const auto rise = [&](const char* name) {
        return plugin_counters()[name].get<int>() - before[name].get<int>();
    };
    outcome.status = ggml_backend_sched_graph_compute(scheduler.get(), builder.graph());
    outcome.ops_in_plugin = rise("nodes_run");
    outcome.ops_passed_on = rise("nodes_passed_on");
    outcome.results = builder.results();
    outcome.last_integers = builder.last_integers();
    return outcome;
}

}  // namespace ggml_openvino::rig
