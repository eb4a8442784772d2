// A manifest that passes its checksum may still be for another graph, so its guards and samples are checked
// here. The target checks its interface.

#include "runtime/manifest.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/records.h"

namespace ggml_openvino::runtime {

std::vector<std::byte> Manifest::encode() const {
    std::vector<std::byte> bytes;
    put_list(bytes, guards);
    put_list(bytes, interface);
    std::vector<std::byte> layouts;
    for (const graph::Geometry& sample : samples) {
        put_list(layouts, sample.layouts);
    }
    put_list(bytes, layouts);
    return bytes;
}

Manifest Manifest::decode(std::span<const std::byte> bytes, std::size_t tensors) {
    Manifest manifest;
    manifest.guards = take_list<graph::Guard>(bytes);
    manifest.interface = take_list<std::byte>(bytes);
    const std::vector<std::byte> layouts = take_list<std::byte>(bytes);
    for (std::span rest = layouts; !rest.empty();) {
        manifest.samples.push_back({take_list<graph::Layout>(rest)});
    }

    const auto guard_fits = [&](const graph::Guard& guard) {
        return guard.a.exists_among(tensors) && guard.b.exists_among(tensors) && graph::is_order(guard.order);
    };
    const auto sample_fits = [&](const graph::Geometry& sample) { return sample.layouts.size() == tensors; };
    if (!bytes.empty() || !std::ranges::all_of(manifest.guards, guard_fits) ||
        !std::ranges::all_of(manifest.samples, sample_fits)) {
        throw Error("its manifest is not for a graph of {} tensors", tensors);
    }
    return manifest;
}

}  // namespace ggml_openvino::runtime
