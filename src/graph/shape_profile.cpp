// A profile is small, so it keeps the samples that show the most.

#include "graph/shape_profile.h"

#include <algorithm>
#include <utility>

namespace ggml_openvino::graph {
namespace {

bool frees_a_number(const Geometry& geometry, std::span<const Geometry> samples) {
    const Geometry& first = samples.front();
    for (TensorId id = 0; std::cmp_less(id, geometry.layouts.size()); ++id) {
        if (geometry[id] == first[id]) {
            continue;
        }
        for (int field = 0; field < Layout::numbers; ++field) {
            const Number number{id, field};
            const auto agrees = [&](const Geometry& other) { return other[number] == first[number]; };
            if (!agrees(geometry) && std::ranges::all_of(samples, agrees)) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace

void ShapeProfile::observe(const Geometry& geometry) {
    if (samples_.empty() || frees_a_number(geometry, samples_)) {
        keep(geometry);
    }
}

void ShapeProfile::keep(const Geometry& geometry) {
    if (std::ranges::find(samples_, geometry) != samples_.end()) {
        return;
    }
    if (samples_.size() == capacity) {
        // The first ones are the host's worst cases, which say the most.
        samples_.erase(samples_.begin() + capacity / 2);
    }
    samples_.push_back(geometry);
}

}  // namespace ggml_openvino::graph
