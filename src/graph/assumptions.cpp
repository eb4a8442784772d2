// An answer is yes only if it holds in the current geometry and in every sample.

#include "graph/assumptions.h"

#include <algorithm>
#include <numeric>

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
    return graph_[number.tensor].role == Role::state ? std::nullopt : steady(number);
}

std::optional<std::int64_t> Assumptions::steady(Number number) {
    const std::int64_t value = current_[number];
    if (value == 0 || !assume(Guard::equals(number, value))) {
        return std::nullopt;
    }
    return value;
}

std::int64_t Assumptions::fix(Number number) {
    guards_.insert(Guard::equals(number, current_[number]));
    return current_[number];
}

bool Assumptions::is_zero(Number number) {
    const bool zero = current_[number] == 0;
    guards_.insert(zero ? Guard::equals(number, 0) : Guard::nonzero(number));
    return zero;
}

std::int64_t Assumptions::capacity(Number size) {
    if (!buckets_) {
        buckets_.emplace(graph_, current_, seen_);
    }
    const Bucket bucket = (*buckets_)[size];
    require(Guard::at_most(size, bucket.capacity));
    if (bucket.floor > 0) {
        require(Guard::above(size, bucket.floor));
    }
    return bucket.capacity;
}

std::optional<Order> Assumptions::find_order(Guard (*guard)(TensorId, const Order&), TensorId tensor) {
    // Blocks lie along axis 0, which must then stay innermost.
    const bool blocks = graph_[tensor].type.block_elements > 1;
    Order order = natural;
    do {
        if (assume(guard(tensor, order))) {
            return order;
        }
    } while (std::next_permutation(order.begin() + (blocks ? 1 : 0), order.end()));
    return std::nullopt;
}

IndexMap Assumptions::index_map(const DenseView& from, const DenseView& to, std::int64_t limit) {
    std::int64_t grain = limit;
    for (const DenseView& view : {from, to}) {
        const auto narrow = [&](const Geometry& geometry) {
            grain = std::gcd(std::gcd(grain, view.strided(graph_, geometry).grain()),
                             std::gcd(view.sizes(geometry)[0], geometry[size(view.tensor, view.order[0])]));
        };
        narrow(current_);
        std::ranges::for_each(seen_, narrow);
    }
    if (grain <= 1) {
        return {from, to, 1};
    }
    for (const DenseView& view : {from, to}) {
        require(Guard::divides(size(view.tensor, view.order[0]), grain));
        if (view.placed_as != absent) {
            require(Guard::grained(view.placed_as, view.order, grain));
        }
    }
    return {from, to, grain};
}

}  // namespace ggml_openvino::graph
