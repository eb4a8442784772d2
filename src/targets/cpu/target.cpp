// A program of this target holds no weights, so the defaults of `runtime::Target` serve for keys and buffers.

#include "targets/cpu/target.h"

#include <openvino/core/op_extension.hpp>

#include <utility>

#include "base/error.h"
#include "runtime/request.h"
#include "targets/cpu/binding.h"
#include "targets/cpu/builder.h"
#include "targets/cpu/extension_op.h"

namespace ggml_openvino::cpu {
namespace {

class CpuExecutable : public runtime::Executable {
public:
    CpuExecutable(const runtime::Device& device, const graph::Graph& graph, CpuPorts ports,
                  runtime::Blob blob, int threads)
        : device_(device),
          ports_(std::move(ports)),
          blob_(std::move(blob)),
          requests_(device, std::bind_front(&CpuExecutable::make_request, this)) {
        requests_.prepare(graph, threads);
    }

    void run(const graph::Capture& capture, const runtime::RunOptions& options) override {
        requests_.run(capture, options);
    }
    void unload() override { requests_.clear(); }
    [[nodiscard]] bool is_loaded() override { return !requests_.empty(); }

private:
    /// Requests of one import would take turns. An import is small here, so each request has its own.
    [[nodiscard]] std::unique_ptr<runtime::Request> make_request(const graph::Graph& graph,
                                                                 int threads) const {
        return std::make_unique<runtime::Request>(device_, device_.import(blob_, threads),
                                                  make_binding(graph, ports_));
    }

    const runtime::Device& device_;
    CpuPorts ports_;
    runtime::Blob blob_;
    runtime::RequestPool requests_;
};

class CpuTarget : public runtime::Target {
public:
    CpuTarget(const Settings& settings, std::size_t device_index) : Target(settings, device_index) {
        if (!device_.is_cpu()) {
            throw Error(
                "the cpu target does not run on {}; unset GGML_OPENVINO_TARGET, or use portable or static",
                device_.name());
        }
        device_.add_extension(std::make_shared<ov::OpExtension<ExtensionOp>>());
    }

    [[nodiscard]] std::vector<store::Part> key_parts(const graph::Graph& /*graph*/) const override {
        return device_.key_parts(name(TargetKind::cpu));
    }

    [[nodiscard]] lower::Lowered lower(const graph::Capture& capture, const runtime::ProgramKey& /*key*/,
                                       graph::Assumptions& assumptions) const override {
        CpuBuilder builder(capture.graph, assumptions);
        return lower::lower(capture.graph, assumptions, builder);
    }

    [[nodiscard]] std::unique_ptr<runtime::Executable> load(const graph::Graph& graph,
                                                            std::span<const std::byte> interface,
                                                            runtime::Blob blob, int threads) override {
        return std::make_unique<CpuExecutable>(device_, graph, CpuPorts::decode(interface), std::move(blob),
                                               threads);
    }
};

}  // namespace

std::unique_ptr<runtime::Target> make_target(const Settings& settings, std::size_t device_index) {
    return std::make_unique<CpuTarget>(settings, device_index);
}

}  // namespace ggml_openvino::cpu
