// The ports as a manifest keeps them: list(input) list(dense view) list(id check).

#include "targets/device/ports.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/records.h"

namespace ggml_openvino::device {

std::vector<std::byte> DevicePorts::encode() const {
    std::vector<std::byte> bytes;
    put_list(bytes, inputs);
    put_list(bytes, writes);
    put_list(bytes, id_checks);
    return bytes;
}

DevicePorts DevicePorts::decode(std::span<const std::byte> bytes, std::size_t tensors) {
    DevicePorts ports{take_list<ModelInput>(bytes), take_list<graph::DenseView>(bytes),
                      take_list<IdCheck>(bytes)};
    const auto view_fits = [&](const graph::DenseView& view) {
        return std::cmp_less(std::max({view.tensor, view.placed_as, view.ids}), tensors) &&
               graph::is_order(view.order);
    };
    const auto input_fits = [&](const ModelInput& input) {
        return view_fits(input.index_map.from) && view_fits(input.index_map.to);
    };
    const auto check_fits = [&](const IdCheck& check) {
        return graph::size(check.ids, 0).exists_among(tensors) &&
               graph::size(check.result, 0).exists_among(tensors) && check.count.exists_among(tensors) &&
               std::cmp_less(check.output, ports.id_checks.size());
    };
    if (!bytes.empty() || !std::ranges::all_of(ports.inputs, input_fits) ||
        !std::ranges::all_of(ports.writes, view_fits) || !std::ranges::all_of(ports.id_checks, check_fits)) {
        throw Error("its manifest is not for a graph of {} tensors", tensors);
    }
    return ports;
}

}  // namespace ggml_openvino::device
