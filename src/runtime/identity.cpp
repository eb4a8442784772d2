#include "runtime/identity.h"

#include <array>
#include <span>

#include "runtime/arrays.h"

namespace ggml_openvino::runtime {
namespace {

std::vector<graph::TensorId> weight_roots(const graph::Graph& graph) {
    std::vector<graph::TensorId> roots = graph.given();
    std::erase_if(roots, [&](graph::TensorId root) { return graph[root].role != graph::Role::weight; });
    return roots;
}

template <typename Hash>
Digest digest_weights(const graph::Capture& capture, const Hash& hash) {
    std::vector<Digest> digests;
    for (const Region weight : weights_of(capture)) {
        digests.push_back(hash(weight));
    }
    return Digest::of(std::as_bytes(std::span(digests)));
}

}  // namespace

Identity Identity::of(const graph::Capture& capture, const Device& device) {
    if (device.target() == Target::cpu) {
        return {capture.graph.digest(), std::nullopt};
    }
    return {capture.graph.digest(),
            digest_weights(capture, [&](Region weight) { return device.ledger().digest(weight); })};
}

bool Identity::still_fits(const graph::Capture& capture) const {
    return !weights || weights == digest_weights(capture, Digest::of);
}

Digest kin_of(const graph::Capture& capture, Target target) {
    if (target == Target::cpu) {
        return capture.graph.digest();
    }
    std::vector<graph::Layout> layouts;
    for (const graph::TensorId root : weight_roots(capture.graph)) {
        layouts.push_back(capture.geometry[root]);
    }
    const std::array both{capture.graph.digest(), Digest::of(std::as_bytes(std::span(layouts)))};
    return Digest::of(std::as_bytes(std::span(both)));
}

std::vector<Region> weights_of(const graph::Capture& capture) {
    std::vector<Region> weights;
    for (const graph::TensorId root : weight_roots(capture.graph)) {
        weights.emplace_back(memory_of(root, capture));
    }
    return weights;
}

}  // namespace ggml_openvino::runtime
