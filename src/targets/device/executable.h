#pragma once

// A loaded blob of the device target. It may hold the weights, so all its requests share one import and take
// turns, which is better than a second copy.

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/request.h"
#include "runtime/target.h"
#include "targets/device/buffers.h"
#include "targets/device/capabilities.h"
#include "targets/device/ports.h"

namespace ggml_openvino::device {

class DeviceExecutable : public runtime::Executable {
public:
    DeviceExecutable(Buffers& buffers, const Capabilities& capabilities, const graph::Graph& graph,
                     DevicePorts ports, runtime::Blob blob, int threads);

    void run(const graph::Capture& capture, const runtime::RunOptions& options) override;
    void unload() override;
    [[nodiscard]] bool is_loaded() override;

    /// Whether the plugin has fused every update of a KV cache, and the attention on it. If not, the model is
    /// wrong.
    [[nodiscard]] bool updates_in_place(int threads);

private:
    ov::CompiledModel imported(int threads);
    std::unique_ptr<runtime::Request> make_request(const graph::Graph& graph, int threads);

    Buffers& buffers_;
    Capabilities capabilities_;
    DevicePorts ports_;
    runtime::Blob blob_;
    std::mutex mutex_;
    std::map<int, ov::CompiledModel> imports_;  ///< By threads.
    std::atomic<std::uint64_t> runs_ = 0;       ///< Since the last import.
    runtime::RequestPool requests_;
};

}  // namespace ggml_openvino::device
