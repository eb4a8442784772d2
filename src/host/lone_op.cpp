// The node is put together field by field, since ggml's constructors differ between hosts.

#include "host/lone_op.h"

#include <algorithm>

#include "host/cpu_backend.h"
#include "host/isolation.h"

namespace ggml_openvino::host {
namespace {

/// Room for the graph and the descriptions of its tensors.
constexpr std::size_t context_bytes = std::size_t{64} * 1024;
constexpr std::size_t graph_nodes = 2 * max_sources;

/// ggml's CPU backend may want its tensors aligned so.
constexpr std::size_t alignment = 64;

}  // namespace

LoneOp::LoneOp(const Host& host, const GgmlTensor& model, const Form& form)
    : host_(host),
      context_(host.library().call<GgmlContext*>("ggml_init",
                                                 ContextOptions{.bytes = context_bytes, .no_alloc = true}),
               host.library().require<void(GgmlContext*)>("ggml_free")) {
    node_ = add_tensor(model.type, form.result);
    node_->op = model.op;
    // The host's own spelling stays wherever the form asks for nothing else.
    const Params normalized = host.params(model);
    for (std::size_t i = 0; i < max_params; ++i) {
        node_->op_params[i] = form.params[i] == normalized[i] ? model.op_params[i] : form.params[i];
    }
    for (std::size_t i = 0; i < max_sources; ++i) {
        if (const GgmlTensor* source = model.src[i]) {
            node_->src[i] = source == &model ? node_ : add_tensor(source->type, form.sources[i]);
        }
    }
    if (form.overwritten) {
        node_->view_src = node_->src.at(*form.overwritten);
        node_->data = node_->view_src->data;
    }
    graph_ = host.library().call<GgmlGraph*>("ggml_new_graph_custom", context_.get(), graph_nodes, false);
    host.library().call("ggml_build_forward_expand", graph_, node_);
}

GgmlTensor* LoneOp::add_tensor(int type, const Extents& sizes) {
    auto* tensor =
        host_.library().call<GgmlTensor*>("ggml_new_tensor", context_.get(), type, 4, sizes.data());
    const std::size_t size = bytes_of(*tensor).size();
    std::size_t room = size + alignment;
    tensor->data = memory_.emplace_back(room).data();
    std::align(alignment, size, tensor->data, room);
    return tensor;
}

std::optional<std::vector<std::byte>> LoneOp::compute_on_cpu() const {
    const auto compute = [&](std::span<std::byte> result) {
        const std::span<std::byte> memory = bytes_of(*node_);
        const std::vector before(memory.begin(), memory.end());
        CpuBackend(host_).compute(*node_, /*threads=*/1);
        std::ranges::copy(memory, result.begin());
        std::ranges::copy(before, memory.begin());
    };
    std::vector<std::byte> result(bytes_of(*node_).size());
    return run_isolated(host_.library(), result, compute) ? std::optional(result) : std::nullopt;
}

}  // namespace ggml_openvino::host
