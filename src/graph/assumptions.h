#pragma once

// What lowering may assume about sizes, strides and offsets. It can learn about them in no other way, so no
// assumption goes unguarded.

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "graph/buckets.h"
#include "graph/guard.h"
#include "graph/index_map.h"

namespace ggml_openvino::graph {

/// Lowering's only way to learn about geometry. Each answer that tells something is recorded as a guard; a
/// "no" tells nothing, so what is built on it must be right for every geometry.
class Assumptions {
public:
    /// The program must run `current`, and should run the geometries that were `seen` too.
    Assumptions(const Graph& graph, const Geometry& current, std::span<const Geometry> seen)
        : graph_(graph), current_(current), seen_(seen) {}

    /// Whether the guard has always held, and may be relied on.
    [[nodiscard]] bool assume(const Guard& guard);

    /// For what lowering cannot do without. Throws unless it holds for the current geometry.
    void require(const Guard& guard);

    /// The number's value, if it has never changed and is not expected to: a cache grows, and what is
    /// empty fills up, so a number of state or a 0 is always free.
    [[nodiscard]] std::optional<std::int64_t> fixed(Number number);

    /// The same, for a number of state too.
    [[nodiscard]] std::optional<std::int64_t> steady(Number number);

    /// The number's current value, whatever it has been. Another value will need another program.
    [[nodiscard]] std::int64_t fix(Number number);

    /// Whether the number is 0 now. Here both answers are guarded, so the other will need another program.
    [[nodiscard]] bool is_zero(Number number);

    /// What to pad a size to. One outside its bucket will need another program.
    [[nodiscard]] std::int64_t capacity(Number size);

    /// The first order of the tensor's axes for which such a guard may be assumed.
    [[nodiscard]] std::optional<Order> find_order(Guard (*guard)(TensorId, const Order&), TensorId tensor);

    /// The index map with the longest rows that have always been possible. They divide `limit`, unless that
    /// is 0.
    [[nodiscard]] IndexMap index_map(const DenseView& from, const DenseView& to, std::int64_t limit = 0);

    [[nodiscard]] std::vector<Guard> guards() const { return {guards_.begin(), guards_.end()}; }

private:
    const Graph& graph_;
    const Geometry& current_;
    std::span<const Geometry> seen_;
    std::optional<Buckets> buckets_;
    std::set<Guard> guards_;
};

}  // namespace ggml_openvino::graph
