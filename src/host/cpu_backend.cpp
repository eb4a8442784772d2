// The host makes the graph too, since its graphs may have fields that we do not declare.

#include "host/cpu_backend.h"

#include <cstddef>

#include "base/error.h"

namespace ggml_openvino::host {

CpuBackend::CpuBackend(const Host& host)
    : ggml_(host.library()),
      device_(host.cpu_device()),
      backend_(device_ != nullptr ? ggml_.call<GgmlBackend*>("ggml_backend_dev_init", device_, "") : nullptr,
               ggml_.require<void(GgmlBackend*)>("ggml_backend_free")) {
    if (!backend_) {
        throw Error("this program's ggml has no CPU backend");
    }
}

void CpuBackend::compute(const GgmlTensor& node, int threads) const {
    if (!ggml_.call<bool>("ggml_backend_dev_supports_op", device_, &node)) {
        throw Error("ggml's CPU backend does not take {}", ggml_.call<const char*>("ggml_op_desc", &node));
    }
    constexpr std::size_t context_bytes = 4096;
    const std::unique_ptr<GgmlContext, void (*)(GgmlContext*)> context(
        ggml_.call<GgmlContext*>("ggml_init", ContextOptions{.bytes = context_bytes, .no_alloc = true}),
        ggml_.require<void(GgmlContext*)>("ggml_free"));
    auto* graph = ggml_.call<GgmlGraph*>("ggml_new_graph_custom", context.get(), std::size_t{1}, false);
    ggml_.call("ggml_graph_add_node", graph, &node);

    using SetThreads = void (*)(GgmlBackend*, int);
    ggml_.call<SetThreads>("ggml_backend_reg_get_proc_address", device_->registry,
                           "ggml_backend_set_n_threads")(backend_.get(), threads);
    if (ggml_.call<Status>("ggml_backend_graph_compute", backend_.get(), graph) != Status::success) {
        throw Error("ggml's CPU backend fails on {}", ggml_.call<const char*>("ggml_op_desc", &node));
    }
}

}  // namespace ggml_openvino::host
