// The ports as a manifest keeps them: list(input) list(output) list(hazard) list(id check).

#include "targets/device/ports.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/records.h"

namespace ggml_openvino::device {

std::vector<std::byte> DevicePorts::encode() const {
    std::vector<std::byte> bytes;
    put_list(bytes, inputs);
    put_list(bytes, outputs);
    put_list(bytes, hazards);
    put_list(bytes, id_checks);
    return bytes;
}

DevicePorts DevicePorts::decode(std::span<const std::byte> bytes, const graph::Graph& graph) {
    DevicePorts ports{take_list<ModelInput>(bytes), take_list<ModelOutput>(bytes), take_list<Hazard>(bytes),
                      take_list<IdCheck>(bytes)};
    const std::size_t tensors = graph.tensors.size();
    const auto exists = [&](graph::Number number) { return number.exists_among(tensors); };
    const auto is_in = [](std::int64_t index, const auto& list) {
        return index >= 0 && index < std::ssize(list);
    };
    const auto view_fits = [&](const graph::DenseView& view) {
        return std::cmp_less(std::max({view.tensor, view.placed_as, view.ids}), tensors) &&
               graph::is_order(view.order);
    };
    const auto input_fits = [&](const ModelInput& input) {
        return view_fits(input.index_map.from) && view_fits(input.index_map.to) &&
               is_in(input.node, graph.nodes) && input.heads > 0 && input.width > 0 &&
               input.array.matrix >= 0 && std::ranges::all_of(input.numbers, exists) &&
               (input.count == 0 || is_in(input.count - 1, input.numbers));
    };
    const auto output_fits = [&](const ModelOutput& output) {
        return view_fits(output.view) &&
               (output.kind != ModelOutput::Kind::in_place || is_in(output.input, ports.inputs));
    };
    const auto hazard_fits = [&](const Hazard& hazard) {
        return is_in(hazard.output, ports.outputs) && is_in(hazard.read, graph.tensors);
    };
    const auto check_fits = [&](const IdCheck& check) {
        return is_in(check.ids, graph.tensors) && is_in(check.result, graph.tensors) && exists(check.count) &&
               (check.output == IdCheck::in_memory || is_in(check.output, ports.outputs));
    };
    if (!bytes.empty() || !std::ranges::all_of(ports.inputs, input_fits) ||
        !std::ranges::all_of(ports.outputs, output_fits) ||
        !std::ranges::all_of(ports.hazards, hazard_fits) ||
        !std::ranges::all_of(ports.id_checks, check_fits)) {
        throw Error("its manifest is not for a graph of {} tensors", tensors);
    }
    return ports;
}

}  // namespace ggml_openvino::device
