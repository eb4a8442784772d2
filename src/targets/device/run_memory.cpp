// A program wants each root either in the host's memory or in the device's, and never in both.

#include "targets/device/run_memory.h"

#include "kernels/rows/ids.h"
#include "runtime/views.h"

namespace ggml_openvino::device {

using graph::DenseView;
using graph::Index;
using graph::TensorId;
using kernels::View;
using runtime::memory_of;

bool RunMemory::lasts(TensorId root) const {
    return capture_.host->usage_of(*capture_.bindings[static_cast<std::size_t>(root)]) !=
           host::Usage::compute;
}

View RunMemory::on_host(TensorId tensor, const graph::Order& order) {
    const View view = runtime::view_of(tensor, capture_, order);
    if (!view.empty()) {
        buffers_.memory().bring_to_host(memory_of(capture_.graph[tensor].root, capture_));
    }
    return view;
}

const DeviceBytes& RunMemory::on_device(TensorId root) {
    auto found = held_.find(root);
    if (found == held_.end()) {
        const std::span<std::byte> memory = memory_of(root, capture_);
        const std::optional<DeviceBytes> moved = lasts(root) ? buffers_.memory().hold(memory) : std::nullopt;
        found =
            held_.emplace(root, Held{moved ? *moved : DeviceBytes(buffers_.device(), memory), !moved}).first;
    }
    return found->second.bytes;
}

std::vector<DeviceBytes> RunMemory::held() const {
    std::vector<DeviceBytes> all;
    all.reserve(held_.size());
    for (const auto& [root, held] : held_) {
        all.push_back(held.bytes);
    }
    return all;
}

void RunMemory::settle(TensorId root) {
    if (const auto held = held_.extract(root); held && held.mapped().is_copy) {
        const std::span<std::byte> memory = memory_of(root, capture_);
        held.mapped().bytes.read(0, memory);
        buffers_.tracker().changed(memory);
    }
}

graph::RowOf RunMemory::rows_named(const DenseView& view) {
    if (view.ids == graph::absent || capture_.geometry[view.tensor].elements() == 0) {
        return {};
    }
    const View ids = on_host(view.ids);
    kernels::check_ids(ids, capture_.geometry[view.placed_as].ne[1], formats::IdKind::row);
    return
        [ids](const Index& at) { return kernels::id_at(ids, at[1], at[2] % ids.ne[1], at[3] % ids.ne[2]); };
}

std::vector<std::span<std::byte>> RunMemory::footprint(const DenseView& written) {
    const View to = on_host(written.placed_as);
    const formats::FormatInfo& format = formats::info(to.format);
    const auto row_size =
        static_cast<std::size_t>((to.ne[0] / format.block_elements - 1) * to.nb[0] + format.block_bytes);
    const graph::RowOf row_of = rows_named(written);
    const Index& sizes = capture_.geometry[written.tensor].ne;
    std::vector<std::span<std::byte>> rows;
    for (Index at{}; at[3] < sizes[3]; ++at[3]) {
        for (at[2] = 0; at[2] < sizes[2]; ++at[2]) {
            for (at[1] = 0; at[1] < sizes[1]; ++at[1]) {
                rows.emplace_back(to.row(row_of ? row_of(at) : at[1], at[2], at[3]), row_size);
            }
        }
    }
    return rows;
}

}  // namespace ggml_openvino::device
