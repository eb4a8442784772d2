// What lowering may assume from a shape profile, and the guards that follow.

#include "graph/assumptions.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "graph/shape_profile.h"
#include "graph/text.h"

namespace ggml_openvino::graph {
namespace {

using testing::ElementsAre;

constexpr TensorId root = 0;
constexpr TensorId view = 1;
constexpr TensorId cache = 2;

Graph three_tensors() {
    const Type f32{Name("f32"), 1, 4};
    return {.tensors = {{f32, root, Role::input}, {f32, root, Role::input}, {f32, cache, Role::state}},
            .nodes = {}};
}

/// The view is the root transposed.
Geometry with_tokens(std::int64_t tokens) {
    return {{Layout::packed({8, tokens, 1, 1}, 1, 4),
             {{tokens, 8, 1, 1}, {32, 4, 32 * tokens, 32 * tokens}},
             Layout::packed({64, 1, 1, 1}, 1, 4)}};
}

class Assuming : public testing::Test {
protected:
    Graph graph = three_tensors();
    Geometry one = with_tokens(1);
    std::vector<Geometry> seen{with_tokens(1), with_tokens(5)};
    Assumptions assumptions{graph, one, seen};
};

TEST_F(Assuming, ANumberIsFixedOnlyIfItNeverChanged) {
    EXPECT_EQ(assumptions.fixed(size(root, 0)), 8);
    EXPECT_EQ(assumptions.fixed(size(root, 1)), std::nullopt);
    EXPECT_EQ(assumptions.fixed(size(cache, 0)), std::nullopt);
    EXPECT_THAT(assumptions.guards(), ElementsAre(Guard::equals(size(root, 0), 8)));
}

TEST_F(Assuming, WhatHoldsOnlyForOneTokenIsNotAssumed) {
    ASSERT_TRUE(Guard::whole(view).holds(graph, one));
    EXPECT_FALSE(assumptions.assume(Guard::whole(view)));
    EXPECT_TRUE(assumptions.assume(Guard::whole(root)));
    EXPECT_THAT(assumptions.guards(), ElementsAre(Guard::whole(root)));
}

TEST_F(Assuming, AFixedNumberIsGuardedAndExplained) {
    EXPECT_EQ(assumptions.fix(size(root, 1)), 1);
    const std::vector<Guard> guards = assumptions.guards();
    EXPECT_EQ(first_broken(guards, graph, one), nullptr);
    const Guard* broken = first_broken(guards, graph, seen[1]);
    ASSERT_NE(broken, nullptr);
    EXPECT_EQ(explain(*broken, seen[1]), "ne[1] of t0 is 5, not 1");
}

TEST_F(Assuming, ARequirementThatFailsIsAnError) {
    EXPECT_THROW(assumptions.require(Guard::at_most(size(root, 0), 7)), Error);
}

TEST(ShapeProfile, ObservesOnlyWhatFreesANumber) {
    ShapeProfile profile;
    for (const int tokens : {512, 512, 1, 7, 9}) {
        profile.observe(with_tokens(tokens));
    }
    EXPECT_THAT(profile.samples(), ElementsAre(with_tokens(512), with_tokens(1)));
}

TEST(ShapeProfile, IsBoundedAndKeepsTheFirstAndTheLatest) {
    ShapeProfile profile;
    for (int tokens = 1; tokens <= 100; ++tokens) {
        profile.keep(with_tokens(tokens));
    }
    EXPECT_EQ(profile.samples().size(), ShapeProfile::capacity);
    EXPECT_EQ(profile.samples().front(), with_tokens(1));
    EXPECT_EQ(profile.samples().back(), with_tokens(100));
}

}  // namespace
}  // namespace ggml_openvino::graph
