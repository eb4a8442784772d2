#pragma once

// With static shapes, each size that varies is padded up to a bucket, so that a few programs serve all
// batches.

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "graph/geometry.h"

namespace ggml_openvino::graph {

/// How far apart the capacities of buckets are.
enum class Spacing : std::uint8_t {
    wide,    ///< 1, 16, 64, 256, and from there on the powers of two.
    narrow,  ///< The powers of two.
    none,
};

/// The sizes that one static program takes for a number: 0, and all above `floor` up to `capacity`.
struct Bucket {
    std::int64_t floor = 0;
    std::int64_t capacity = 1;

    static Bucket around(std::int64_t size, Spacing spacing = Spacing::wide);

    bool operator==(const Bucket&) const = default;
};

/// Chooses a bucket for each size in a graph, so that few programs cover many runs.
///
/// A size that has never changed is not padded. One that has always been `k * n + c` of a smaller one
/// follows that one's bucket, so a count of tokens picks a bucket once and not for each of its multiples.
/// Sizes that have always been equal get equal buckets.
///
/// Padding multiplies over a tensor's axes. So the spacing is the widest that makes no large tensor more than
/// eight times as large.
class Buckets {
public:
    Buckets(const Graph& graph, const Geometry& current, std::span<const Geometry> seen);

    [[nodiscard]] Bucket operator[](Number size) const { return chosen_.at(trace_of(size)); }

private:
    /// The current value of a number, and then those that were seen.
    using Trace = std::vector<std::int64_t>;

    [[nodiscard]] Trace trace_of(Number number) const;
    void choose(const Graph& graph, Spacing spacing);
    [[nodiscard]] bool wastes_memory() const;

    const Geometry& current_;
    std::span<const Geometry> seen_;
    std::map<Trace, Bucket> chosen_;
};

}  // namespace ggml_openvino::graph
