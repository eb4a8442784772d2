// Sizes are related to one another by their values in the samples, never by the ops between them.

#include "graph/buckets.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace ggml_openvino::graph {
namespace {

using Trace = std::vector<std::int64_t>;

/// A tensor of up to so many elements may be padded any number of times over, and a larger one this many.
constexpr double small_tensor = 1 << 22;
constexpr double most_growth = 8;

/// The value of `trace` where `base` is `at`, if the one has always been a multiple of the other plus a
/// constant.
std::optional<std::int64_t> extrapolate(const Trace& trace, const Trace& base, std::int64_t at) {
    const auto differs = std::ranges::find_if(base, [&](std::int64_t value) { return value != base[0]; });
    if (differs == base.end()) {
        return std::nullopt;
    }
    const auto other = static_cast<std::size_t>(differs - base.begin());
    const std::int64_t slope = (trace[other] - trace[0]) / (base[other] - base[0]);
    const auto predict = [&](std::int64_t value) { return trace[0] + slope * (value - base[0]); };
    const bool fits = slope > 0 && std::ranges::equal(trace, base, {}, {}, predict);
    return fits ? std::optional(predict(at)) : std::nullopt;
}

}  // namespace

Bucket Bucket::around(std::int64_t size, Spacing spacing) {
    if (spacing == Spacing::none && size > 0) {
        return {size - 1, size};
    }
    Bucket bucket;
    while (bucket.capacity < size) {
        bucket.floor = bucket.capacity;
        bucket.capacity *= spacing != Spacing::wide || bucket.floor >= 256 ? 2 : bucket.floor == 1 ? 16 : 4;
    }
    return bucket;
}

Buckets::Buckets(const Graph& graph, const Geometry& current, std::span<const Geometry> seen)
    : current_(current), seen_(seen) {
    for (const Spacing spacing : {Spacing::wide, Spacing::narrow, Spacing::none}) {
        choose(graph, spacing);
        if (!wastes_memory()) {
            break;
        }
    }
}

bool Buckets::wastes_memory() const {
    for (TensorId id = 0; std::cmp_less(id, current_.layouts.size()); ++id) {
        double padded = 1;
        for (int axis = 0; axis < 4; ++axis) {
            padded *= static_cast<double>((*this)[size(id, axis)].capacity);
        }
        // An empty tensor is padded for the runs in which it is not.
        const auto elements = static_cast<double>(current_[id].elements());
        if (elements > 0 && padded > std::max(small_tensor, most_growth * elements)) {
            return true;
        }
    }
    return false;
}

void Buckets::choose(const Graph& graph, Spacing spacing) {
    std::map<Trace, bool> of_state;
    for (TensorId id = 0; std::cmp_less(id, graph.tensors.size()); ++id) {
        for (int axis = 0; axis < 4; ++axis) {
            of_state[trace_of(size(id, axis))] |= graph[id].role == Role::state;
        }
    }
    std::vector<std::pair<Trace, bool>> traces(of_state.begin(), of_state.end());
    std::ranges::stable_sort(traces, {}, [](const auto& item) { return std::ranges::max(item.first); });

    std::vector<const Trace*> bases;
    for (const auto& [trace, state] : traces) {
        Bucket& bucket = chosen_[trace];
        // A view of state that is now full and now empty keeps its program.
        const std::int64_t most = std::ranges::max(trace);
        const auto full_or_empty = [&](std::int64_t value) { return value == most || value == 0; };
        if (most > 0 && (state || trace[0] > 0) && std::ranges::all_of(trace, full_or_empty)) {
            bucket = {most - 1, most};
            continue;
        }
        const auto follows = [&](const Trace* base) {
            const std::optional<std::int64_t> capacity = extrapolate(trace, *base, chosen_[*base].capacity);
            bucket = {0, capacity.value_or(0)};
            return bucket.capacity > 0;
        };
        if (std::ranges::none_of(bases, follows)) {
            bucket = Bucket::around(trace[0], spacing);
            bases.push_back(&trace);
        }
    }
}

Buckets::Trace Buckets::trace_of(Number number) const {
    Trace trace{current_[number]};
    for (const Geometry& geometry : seen_) {
        trace.push_back(geometry[number]);
    }
    return trace;
}

}  // namespace ggml_openvino::graph
