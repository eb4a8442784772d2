// Use lists follow memory, so a use of a view counts for its root.

#include "graph/use_lists.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "graph/capture.h"
#include "rig/built_graph.h"

namespace ggml_openvino::graph {
namespace {

using testing::ElementsAre;

TEST(UseLists, FollowARootThroughItsViews) {
    const rig::BuiltGraph built([](rig::GraphBuilder& b) {
        ggml_tensor* x = b.state({8});
        b.output(ggml_mul(b, x, x));
        b.run(ggml_neg_inplace(b, ggml_view_1d(b, x, 4, 0)));
        b.output(ggml_abs(b, x));
        b.output(ggml_sqr(b, b.input({2})));
    });
    const Graph graph = capture(rig::ggml(), built.whole()).graph;
    ASSERT_EQ(graph.nodes.size(), 4);
    const Node* node = graph.nodes.data();
    const TensorId x = node[0].sources[0];
    const UseLists uses(graph);

    EXPECT_THAT(uses.readers(x), ElementsAre(node, node + 1, node + 2));
    EXPECT_THAT(uses.writers(x), ElementsAre(node + 1));
    EXPECT_THAT(uses.writers(node[1].sources[0]), ElementsAre(node + 1));
    EXPECT_TRUE(uses.is_written_between(x, node[0], node[1]));
    EXPECT_FALSE(uses.is_written_between(x, node[1], node[3]));
    EXPECT_TRUE(uses.is_used_from(x, node[2]));
    EXPECT_FALSE(uses.is_used_from(x, node[3]));
}

}  // namespace
}  // namespace ggml_openvino::graph
