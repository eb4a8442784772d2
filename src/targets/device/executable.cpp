// Besides running, this gives back the pages of the blob once the plugin has taken what it needs from them.

#include "targets/device/executable.h"

#include <bit>
#include <functional>
#include <utility>

#include "os/memory.h"
#include "targets/device/binding.h"

namespace ggml_openvino::device {

DeviceExecutable::DeviceExecutable(const runtime::Device& device, WriteTracker& tracker,
                                   const graph::Graph& graph, DevicePorts ports, runtime::Blob blob,
                                   int threads)
    : device_(device),
      tracker_(tracker),
      ports_(std::move(ports)),
      blob_(std::move(blob)),
      requests_(device, std::bind_front(&DeviceExecutable::make_request, this)) {
    requests_.prepare(graph, threads);
}

ov::CompiledModel DeviceExecutable::imported(int threads) {
    const std::scoped_lock lock(mutex_);
    if (!imports_.contains(threads)) {
        imports_.emplace(threads, device_.import(blob_, threads));
        runs_ = 0;
    }
    return imports_.at(threads);
}

std::unique_ptr<runtime::Request> DeviceExecutable::make_request(const graph::Graph& graph, int threads) {
    return std::make_unique<runtime::Request>(device_, imported(threads),
                                              make_binding(device_, tracker_, graph, ports_));
}

void DeviceExecutable::run(const graph::Capture& capture, const runtime::RunOptions& options) {
    requests_.run(capture, options);
    // A plugin copies weights out of the blob when it first meets a kind of batch, so mostly early on.
    if (std::has_single_bit(++runs_)) {
        os::release_pages({{blob_.bytes}});
    }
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
