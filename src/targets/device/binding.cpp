// Ids are checked as early as they are known, and always before a result is written to the host.

#include "targets/device/binding.h"

#include <utility>
#include <vector>

#include "kernels/rows/ids.h"
#include "targets/device/input_binder.h"
#include "targets/device/output_binder.h"
#include "targets/device/staging.h"

namespace ggml_openvino::device {
namespace {

using graph::Capture;

class DeviceBinding : public runtime::IoBinding {
public:
    DeviceBinding(Buffers& buffers, const Capabilities& capabilities, const graph::Graph& graph,
                  const DevicePorts& ports)
        : buffers_(buffers),
          id_checks_(ports.id_checks),
          inputs_(buffers, capabilities, graph, ports.inputs),
          outputs_(buffers, graph, ports, inputs_) {}

    [[nodiscard]] std::vector<Port> inputs() const override { return inputs_.ports(); }
    [[nodiscard]] std::vector<Port> outputs() const override { return outputs_.ports(); }

    void bind(ov::InferRequest& request, const Capture& capture) override {
        memory_ = std::make_unique<RunMemory>(buffers_, capture);
        for (const IdCheck& check : id_checks_) {
            if (check.output == IdCheck::in_memory && capture.geometry[check.result].elements() > 0) {
                kernels::check_ids(memory_->on_host(check.ids), capture.geometry[check.count], check.kind);
            }
        }
        inputs_.bind(request, *memory_);
        outputs_.bind(request, *memory_);
        bound_ = memory_->held();
    }

    void collect(ov::InferRequest& request, const Capture& capture) override {
        const std::unique_ptr<RunMemory> memory = std::move(memory_);
        for (const IdCheck& check : id_checks_) {
            if (check.output != IdCheck::in_memory && capture.geometry[check.result].elements() > 0) {
                const ov::Tensor ids = request.get_output_tensor(static_cast<std::size_t>(check.output));
                kernels::check_ids(view_of_tensor(ids, capture.geometry[check.ids].ne),
                                   capture.geometry[check.count], check.kind);
            }
        }
        outputs_.collect(request, *memory);
    }

private:
    Buffers& buffers_;
    const std::vector<IdCheck>& id_checks_;
    InputBinder inputs_;
    OutputBinder outputs_;
    std::unique_ptr<RunMemory> memory_;  ///< During a run.
    /// The plugin sets a kernel's arguments again only if their addresses change. So what a request is bound
    /// to must outlive the allocation of its successor, or the driver would go on using memory that it has
    /// freed.
    std::vector<DeviceBytes> bound_;
};

}  // namespace

std::unique_ptr<runtime::IoBinding> make_binding(Buffers& buffers, const Capabilities& capabilities,
                                                 const graph::Graph& graph, const DevicePorts& ports) {
    return std::make_unique<DeviceBinding>(buffers, capabilities, graph, ports);
}

}  // namespace ggml_openvino::device
