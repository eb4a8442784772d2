// What capture keeps of a ggml graph, and the role that it gives each root.

#include "graph/capture.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <string>

#include "graph/text.h"
#include "rig/built_graph.h"

namespace ggml_openvino::graph {
namespace {

using rig::GraphBuilder;
using testing::ElementsAre;

/// "name:role" for each root.
std::vector<std::string> roles(const host::GgmlGraph& split, bool watched = false) {
    const Capture captured = capture(rig::ggml(), split, watched);
    std::vector<std::string> found;
    for (std::size_t id = 0; id < captured.bindings.size(); ++id) {
        const Tensor& tensor = captured.graph.tensors[id];
        if (captured.bindings[id]->view_src == nullptr) {
            found.push_back(std::string(captured.bindings[id]->name.data()) + ":" +
                            std::string(name(tensor.role)));
        }
    }
    return found;
}

void layer(GraphBuilder& b, std::int64_t tokens, float factor) {
    ggml_tensor* weights = ggml_set_name(b.weight({8, 4}), "w");
    ggml_tensor* x = ggml_set_name(b.input({8, tokens}), "x");
    ggml_tensor* product = ggml_set_name(ggml_mul_mat(b, weights, x), "p");
    ggml_tensor* cache = ggml_set_name(b.state({64}), "cache");
    b.run(ggml_cpy(b, product, ggml_view_1d(b, cache, 4 * tokens, 4 * static_cast<std::size_t>(tokens))));
    b.output(ggml_set_name(ggml_scale(b, ggml_reshape_1d(b, product, 4 * tokens), factor), "y"));
}

void some_layer(GraphBuilder& b) {
    layer(b, 3, 2);
}

TEST(Capture, SortsEveryRootOnce) {
    const rig::BuiltGraph built(some_layer);
    EXPECT_THAT(roles(built.whole()),
                ElementsAre("w:weight", "x:input", "p:temporary", "cache:state", "y:output"));
}

TEST(Capture, WhatAnotherSplitUsesIsAnOutput) {
    const rig::BuiltGraph built(some_layer);
    EXPECT_THAT(roles(built.split(0, 1)), testing::Contains("p:output"));
    // Only the view, the last node here, is used by the next split.
    EXPECT_THAT(roles(built.split(0, built.nodes() - 1)), testing::Contains("p:output"));
    EXPECT_THAT(roles(built.split(built.nodes() - 1, built.nodes())), ElementsAre("p:input", "y:output"));
}

TEST(Capture, WhatACallbackWillReadIsAnOutput) {
    const rig::BuiltGraph built(some_layer);
    EXPECT_THAT(roles(built.whole(), /*watched=*/true), testing::Contains("p:output"));
}

TEST(Capture, WithoutUseCountsEveryResultIsAnOutput) {
    const rig::BuiltGraph built(some_layer);
    host::GgmlGraph split = built.whole();
    split.use_counts = nullptr;
    EXPECT_THAT(roles(split), testing::Contains("p:output"));
}

TEST(Capture, ACastThatNothingUsesIsAnOutput) {
    const rig::BuiltGraph built(
        [](GraphBuilder& b) { b.run(ggml_set_name(ggml_cast(b, b.input({4}), GGML_TYPE_F16), "y")); });
    EXPECT_THAT(roles(built.whole()), testing::Contains("y:output"));
}

TEST(Capture, AnInputThatIsWrittenIsState) {
    const rig::BuiltGraph built(
        [](GraphBuilder& b) { b.run(ggml_sqr_inplace(b, ggml_set_name(b.input({4}), "x"))); });
    EXPECT_THAT(roles(built.whole()), ElementsAre("x:state"));
}

TEST(Capture, LeavesOutViewsAndBranchesNotTaken) {
    const rig::BuiltGraph built([](GraphBuilder& b) {
        ggml_tensor* x = b.input({4, 2});
        b.run(ggml_transpose(b, b.state({2, 2})));
        std::array branches{ggml_neg(b, x), ggml_abs(b, ggml_reshape_1d(b, x, 8))};
        ggml_build_forward_select(b.graph(), branches.data(), 2, 1);
    });
    const Graph graph = capture(rig::ggml(), built.whole()).graph;
    ASSERT_EQ(graph.nodes.size(), 1);
    EXPECT_EQ(graph.nodes[0].op.name.text(), "ABS");
    EXPECT_EQ(graph.given().size(), 1);
}

TEST(Key, IgnoresNamesAndAddresses) {
    const rig::BuiltGraph first(some_layer);
    const rig::BuiltGraph moved(some_layer);
    const Capture before = capture(rig::ggml(), first.whole());
    const Bindings tensors = capture(rig::ggml(), moved.whole()).bindings;
    for (std::size_t id = 0; id < tensors.size(); ++id) {
        ASSERT_NE(tensors[id]->data, before.bindings[id]->data);
        const_cast<host::GgmlTensor*>(tensors[id])->name = {"renamed"};
    }
    const Capture after = capture(rig::ggml(), moved.whole());
    EXPECT_EQ(after.graph.digest(), before.graph.digest());
    EXPECT_EQ(after.geometry, before.geometry);
}

TEST(Key, IgnoresGeometryAndScaleFactors) {
    const rig::BuiltGraph first(some_layer);
    const rig::BuiltGraph second([](GraphBuilder& b) { layer(b, 5, 0.5F); });
    const Capture captured = capture(rig::ggml(), second.whole());
    EXPECT_EQ(captured.graph.digest(), capture(rig::ggml(), first.whole()).graph.digest());
    EXPECT_THAT(captured.runtime_scalars, ElementsAre(0.5F, 0));
}

TEST(Key, IsTheSameBeforeTheGraphIsAllocated) {
    GraphBuilder b;
    some_layer(b);
    b.allocate_lasting(ggml_backend_cpu_buffer_type());
    const rig::BuiltGraph allocated(some_layer);
    EXPECT_EQ(capture(rig::ggml(), *reinterpret_cast<host::GgmlGraph*>(b.graph())).graph.digest(),
              capture(rig::ggml(), allocated.whole()).graph.digest());
}

}  // namespace
}  // namespace ggml_openvino::graph
