#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "graph/geometry.h"

namespace ggml_openvino::graph {

/// The sizes that one static program takes for a number: 0, and all above `floor` up to `capacity`.
struct Bucket {
    std::int64_t floor = 0;
    std::int64_t capacity = 1;

    /// Capacities are 1, 16, 64, 256, and from there on the powers of two.
    static Bucket around(std::int64_t size);

    bool operator==(const Bucket&) const = default;
};

/// Chooses a bucket for each size in a graph, so that few programs cover many runs.
///
/// A size that has never changed is not padded. One that has always been `k * n + c` of a smaller one
/// follows that one's bucket, so a count of tokens picks a bucket once and not for each of its multiples.
/// Sizes that have always been equal get equal buckets.
class Buckets {
public:
    Buckets(const Graph& graph, const Geometry& current, std::span<const Geometry> seen);

    [[nodiscard]] Bucket operator[](Number size) const { return chosen_.at(trace_of(size)); }

private:
    /// The current value of a number, and then those that were seen.
    using Trace = std::vector<std::int64_t>;

    [[nodiscard]] Trace trace_of(Number number) const;

    const Geometry& current_;
    std::span<const Geometry> seen_;
    std::map<Trace, Bucket> chosen_;
};

}  // namespace ggml_openvino::graph
