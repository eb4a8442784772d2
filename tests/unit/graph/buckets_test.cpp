// The buckets that sizes get under static shapes.

#include "graph/buckets.h"

#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace ggml_openvino::graph {
namespace {

constexpr TensorId made = 0;
constexpr TensorId cache = 1;
constexpr TensorId derived = 2;

Geometry with(std::int64_t tokens, std::int64_t length, std::int64_t cleared) {
    return {{Layout::packed({80, tokens, 1, 1}, 1, 4), Layout::packed({cleared, length, 1, 1}, 1, 4),
             Layout::packed({192 * tokens, tokens + 3, 1, 1}, 1, 4)}};
}

TEST(Buckets, AreFewAndCoverEverySize) {
    std::vector<std::int64_t> capacities{1};
    for (std::int64_t size = 1; size <= 4096; ++size) {
        const Bucket bucket = Bucket::around(size);
        ASSERT_TRUE(bucket.floor < size && size <= bucket.capacity) << size;
        if (bucket.capacity != capacities.back()) {
            capacities.push_back(bucket.capacity);
        }
    }
    EXPECT_EQ(capacities, (std::vector<std::int64_t>{1, 16, 64, 256, 512, 1024, 2048, 4096}));
}

TEST(Buckets, OnlyIndependentSizesChooseOne) {
    const Type f32{Name("f32"), 1, 4};
    const Graph graph{
        .tensors = {{f32, made, Role::input}, {f32, cache, Role::state}, {f32, derived, Role::input}},
        .nodes = {}};
    const Geometry current = with(20, 768, 0);
    const std::vector seen{with(512, 8192, 100), with(1, 8192, 100)};
    const Buckets buckets(graph, current, seen);
    EXPECT_EQ(buckets[size(made, 0)], (Bucket{79, 80}));
    EXPECT_EQ(buckets[size(made, 1)], (Bucket{16, 64}));
    EXPECT_EQ(buckets[size(derived, 0)], (Bucket{0, 192 * 64}));
    EXPECT_EQ(buckets[size(derived, 1)], (Bucket{0, 64 + 3}));
    EXPECT_EQ(buckets[size(cache, 0)], (Bucket{99, 100}));
    EXPECT_EQ(buckets[size(cache, 1)], (Bucket{512, 1024}));
}

TEST(Buckets, NarrowWherePaddingWouldMultiplyALargeTensor) {
    using Sizes = std::array<std::int64_t, 4>;
    const auto padded = [](const Sizes& sizes) {
        const Graph graph{.tensors = {{{Name("f32"), 1, 4}, made, Role::input}}, .nodes = {}};
        const Geometry current{{Layout::packed(sizes, 1, 4)}};
        const std::vector seen{Geometry{{Layout::packed({7, 1, 11, 13}, 1, 4)}},
                               Geometry{{Layout::packed({1, 13, 7, 1}, 1, 4)}}};
        const Buckets buckets(graph, current, seen);
        const auto capacity = [&](int axis) { return buckets[size(made, axis)].capacity; };
        return Sizes{capacity(0), capacity(1), capacity(2), capacity(3)};
    };
    EXPECT_EQ(padded({65, 5, 4, 3}), (Sizes{256, 16, 16, 16}));
    EXPECT_EQ(padded({256, 5, 700, 100}), (Sizes{256, 8, 1024, 128}));
    EXPECT_EQ(padded({257, 65, 33, 17}), (Sizes{257, 65, 33, 17}));
}

}  // namespace
}  // namespace ggml_openvino::graph
