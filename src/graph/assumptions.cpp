#include "graph/assumptions.h"

#include <algorithm>

#include "base/error.h"
#include "graph/text.h"

namespace ggml_openvino::graph {

bool Assumptions::assume(const Guard& guard) {
    const auto holds = [&](const Geometry& geometry) { return guard.holds(graph_, geometry); };
    if (!holds(current_) || !std::ranges::all_of(seen_, holds)) {
        return false;
    }
    guards_.insert(guard);
    return true;
}

void Assumptions::require(const Guard& guard) {
    if (!guard.holds(graph_, current_)) {
        throw Error("this graph cannot be lowered: {}", explain(guard, current_));
    }
    guards_.insert(guard);
}

std::optional<std::int64_t> Assumptions::fixed(Number number) {
    const std::int64_t value = current_[number];
    if (value == 0 || graph_[number.tensor].role == Role::state || !assume(Guard::equals(number, value))) {
        return std::nullopt;
    }
    return value;
}

std::int64_t Assumptions::fix(Number number) {
    guards_.insert(Guard::equals(number, current_[number]));
    return current_[number];
}

}  // namespace ggml_openvino::graph
