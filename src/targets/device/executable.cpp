// Besides running, this gives back the pages of the blob once the plugin has taken what it needs from them.

#include "targets/device/executable.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>
#include <utility>

#include "os/memory.h"
#include "targets/device/binding.h"
#include "targets/device/fused_ops.h"

namespace ggml_openvino::device {

DeviceExecutable::DeviceExecutable(Buffers& buffers, const Capabilities& capabilities,
                                   const graph::Graph& graph, DevicePorts ports, runtime::Blob blob,
                                   int threads)
    : buffers_(buffers),
      capabilities_(capabilities),
      ports_(std::move(ports)),
      blob_(std::move(blob)),
      requests_(buffers.device(), std::bind_front(&DeviceExecutable::make_request, this)) {
    requests_.prepare(graph, threads);
}

ov::CompiledModel DeviceExecutable::imported(int threads) {
    const std::scoped_lock lock(mutex_);
    if (!imports_.contains(threads)) {
        const os::PageSweeper sweeper(blob_.bytes);
        imports_.emplace(threads, buffers_.device().import(blob_, threads));
        runs_ = 0;
    }
    return imports_.at(threads);
}

std::unique_ptr<runtime::Request> DeviceExecutable::make_request(const graph::Graph& graph, int threads) {
    return std::make_unique<runtime::Request>(buffers_.device(), imported(threads),
                                              make_binding(buffers_, capabilities_, graph, ports_));
}

void DeviceExecutable::run(const graph::Capture& capture, const runtime::RunOptions& options) {
    // A plugin copies weights out of the blob when it first meets a kind of batch, so mostly early on.
    const std::uint64_t run = ++runs_;
    std::optional<os::PageSweeper> sweeper;
    if (std::has_single_bit(run)) {
        sweeper.emplace(blob_.bytes);
    }
    requests_.run(capture, options);
}

bool DeviceExecutable::updates_in_place(int threads) {
    const auto updates = std::ranges::count(ports_.outputs, ModelOutput::Kind::in_place, &ModelOutput::kind);
    return updates == 0 ||
           count_updates_in_place(imported(buffers_.device().is_cpu() ? threads : 0)) == updates;
}

void DeviceExecutable::unload() {
    requests_.clear();
    const std::scoped_lock lock(mutex_);
    imports_.clear();
}

bool DeviceExecutable::is_loaded() {
    const std::scoped_lock lock(mutex_);
    return !imports_.empty();
}

}  // namespace ggml_openvino::device
