// The static target's pieces and tiles: they agree with ggml for any batch, and need few programs.

#include <gtest/gtest.h>

#include <array>
#include <limits>

#include "base/error.h"
#include "unit/runtime/process.h"

namespace ggml_openvino::device {
namespace {

using rig::GraphBuilder;
using rig::GraphSpec;
using runtime::counters;
using runtime::Rise;

constexpr std::int64_t width = 64;
constexpr std::int64_t head = 16;
constexpr double exact = 1e-9;
/// ggml's attention sums its values in f16.
constexpr double summed_in_halves = 5e-4;

class Tiles : public testing::Test {
protected:
    runtime::Process process{Capabilities{.static_shapes = true, .fp4 = false, .fp8 = false}};
    Rise compiles{counters().compiles};
    Rise passed_on{counters().nodes_passed_on};
};

ggml_tensor* ffn(GraphBuilder& b, ggml_tensor* x) {
    ggml_tensor* normed = ggml_mul(b, ggml_rms_norm(b, x, 0.1F), b.weight({width}));
    ggml_tensor* gated = ggml_swiglu(b, ggml_mul_mat(b, b.weight({width, 4 * width}), normed));
    return ggml_add(b, ggml_mul_mat(b, b.weight({2 * width, width}), gated), x);
}

TEST_F(Tiles, ATokenAndAChunkServeAnyBatchOfAnySequences) {
    for (const rig::Shape& batch :
         {rig::Shape{1, 1}, {2, 1}, {64, 1}, {128, 1}, {129, 1}, {1, 4}, {7, 3}, {100, 3}}) {
        const GraphSpec spec = [&](GraphBuilder& b) {
            b.output(ffn(b, b.input({width, batch[0], batch[1]})));
        };
        EXPECT_LE(process.error(spec), exact) << batch[0] << " by " << batch[1];
    }
    EXPECT_EQ(*compiles, 2);
    EXPECT_EQ(*passed_on, 0);
}

TEST_F(Tiles, KeepEachSectionOfAPositionWithItsToken) {
    for (const std::int64_t tokens : {1, 5, 200}) {
        const GraphSpec spec = [&](GraphBuilder& b) {
            ggml_tensor* heads = ggml_mul_mat(b, b.weight({width, width}), b.input({width, tokens}));
            std::array sections{2, 2, 2, 2};
            b.output(ggml_rope_multi(b, ggml_reshape_3d(b, heads, head, width / head, tokens),
                                     b.ids({4 * tokens}, 900), nullptr, head, sections.data(),
                                     GGML_ROPE_TYPE_MROPE, 0, 1e4F, 1, 0, 1, 0, 0));
        };
        EXPECT_LE(process.error(spec), 1e-8);
    }
    EXPECT_EQ(*compiles, 2);
    EXPECT_EQ(*passed_on, 0);
}

TEST_F(Tiles, TurnRightInHalvesAtPosition128k) {
    runtime::Process halves{Capabilities{.static_shapes = true, .computes_in_f16 = true}};
    const GraphSpec spec = [](GraphBuilder& b) {
        ggml_tensor* heads = ggml_mul_mat(b, b.weight({width, width}), b.input({width, 150}));
        b.output(ggml_rope(b, ggml_reshape_3d(b, heads, width, 1, 150),
                           b.count_from(131072 - 150, b.ids({150}, 1)), width, GGML_ROPE_TYPE_NEOX));
    };
    // Even in f32 an angle is off by up to 0.004 there, on either side.
    EXPECT_LE(halves.error(spec), 0.004 * 0.004);
    EXPECT_EQ(*passed_on, 0);
}

TEST_F(Tiles, AreNotMadeOfOpsThatMixTokens) {
    // There are as many tokens as channels, so sizes alone cannot tell the two apart.
    const GraphSpec spec = [](GraphBuilder& b) {
        ggml_tensor* x = ggml_mul_mat(b, b.weight({width, width}), b.input({width, width}));
        x = ggml_rms_norm(b, ggml_cont(b, ggml_transpose(b, x)), 0.1F);
        x = ggml_mul(b, ggml_mul_mat(b, b.weight({width, width}), x), b.weight({width, width}));
        b.output(ggml_concat(b, x, x, 1));
    };
    EXPECT_LE(process.error(spec), exact);
    EXPECT_EQ(*passed_on, 3);
}

TEST_F(Tiles, AreNotMadeOfARopeWhosePositionsRepeat) {
    const GraphSpec spec = [](GraphBuilder& b) {
        ggml_tensor* heads = ggml_mul_mat(b, b.weight({width, width}), b.input({width, 5}));
        b.output(ggml_rope(b, ggml_reshape_4d(b, heads, head, 2, 5, 2), b.ids({5}, 900), head, 0));
    };
    EXPECT_LE(process.error(spec), exact);
    EXPECT_EQ(*passed_on, 1);
}

TEST_F(Tiles, AreNotMadeWhereOneOutputLiesOverAnother) {
    const GraphSpec spec = [](GraphBuilder& b) {
        ggml_tensor* dead = b.output(ggml_mul_mat(b, b.weight({width, width}), b.input({width, 256})));
        b.output(ggml_mul_mat(b, b.weight({width, 96}), ggml_neg(b, dead)));
    };
    const rig::BuiltGraph built(spec);
    const host::GgmlGraph graph = built.whole();
    graph.nodes[0]->data = graph.nodes[2]->data;
    process.stream.compute(graph);
    EXPECT_LE(rig::error({rig::expected(spec).back()}, {built.results().back()}), exact);
}

GraphSpec experts(std::int64_t tokens, std::int64_t count) {
    return [=](GraphBuilder& b) {
        ggml_tensor* ids = b.ids({2, tokens}, count);
        ggml_tensor* up =
            ggml_mul_mat_id(b, b.weight({width, 2 * width, count}), b.input({width, 1, tokens}), ids);
        up = ggml_add_id(b, up, b.weight({2 * width, count}), ids);
        const auto half = [&](std::size_t offset) {
            return ggml_view_3d(b, up, width, 2, tokens, up->nb[1], up->nb[2], offset);
        };
        ggml_tensor* gated = ggml_swiglu_split(b, half(0), half(width * sizeof(float)));
        b.output(ggml_mul_mat_id(b, b.weight({width, width, count}), gated, ids));
    };
}

TEST_F(Tiles, ATokenReadsOnlyTheExpertsThatItChose) {
    const Rise banked(counters().bytes_banked);
    EXPECT_LE(process.error(experts(1, 16)), exact);
    EXPECT_EQ(*banked, 2 * 3 * width * width * static_cast<std::int64_t>(sizeof(float)));
}

TEST_F(Tiles, TwoProgramsServeAnyNumberOfExperts) {
    for (const auto& [tokens, count] : {std::pair{1, 4}, {9, 16}, {300, 3}, {40, 64}}) {
        EXPECT_LE(process.error(experts(tokens, count)), exact) << tokens << " on " << count;
    }
    EXPECT_EQ(*compiles, 2);
    EXPECT_EQ(*passed_on, 0);
}

/// A cache of 2048 cells for each stream, laid out as llama.cpp's. Its cell 1000 may be spoilt.
GraphSpec attention(std::int64_t tokens, std::int64_t attended, std::int64_t streams, bool spoilt = false) {
    return [=](GraphBuilder& b) {
        constexpr std::int64_t cells = 2048;
        const auto cache = [&] {
            ggml_tensor* all = b.state({2 * head, cells, streams}, GGML_TYPE_F16);
            if (spoilt) {
                b.overwrite(all, 1000 * 2 * head, {std::numeric_limits<float>::infinity()});
            }
            ggml_tensor* view =
                ggml_view_4d(b, all, head, 2, attended, streams, all->nb[1] / 2, all->nb[1], all->nb[2], 0);
            return ggml_permute(b, view, 0, 2, 1, 3);
        };
        ggml_tensor* q = ggml_permute(b, b.input({head, 4, tokens, streams}), 0, 2, 1, 3);
        ggml_tensor* k = cache();
        ggml_tensor* v = cache();
        b.output(ggml_flash_attn_ext(b, q, k, v, b.mask({attended, tokens, 1, streams}), 0.25F, 0, 0));
    };
}

TEST_F(Tiles, AttentionHasTwoProgramsForEachLength) {
    for (const std::int64_t streams : {1, 3}) {
        for (const std::int64_t attended : {256, 1024, 1280}) {
            for (const std::int64_t tokens : {1, 8, 9, 130}) {
                EXPECT_LE(process.error(attention(tokens, attended, streams)), summed_in_halves);
            }
        }
    }
    EXPECT_EQ(*compiles, 4);
    EXPECT_EQ(*passed_on, 0);
}

TEST_F(Tiles, AHiddenCellThatIsNotFiniteSendsAttentionToTheHost) {
    const GraphSpec spec = attention(3, 256, 1, /*spoilt=*/true);
    const rig::BuiltGraph built(spec);
    process.stream.compute(built.whole());
    EXPECT_LE(rig::error({rig::expected(spec).back()}, {built.results().back()}), exact);
    EXPECT_EQ(*passed_on, 1);
}

TEST(Npus, AreSparedTheOpsThatTheirCompilerRejects) {
    const runtime::Process npu{Capabilities{.static_shapes = true, .computes_in_f16 = true}};
    const auto refuses = [&](const graph::Operation& op) {
        return npu.target->refusal({.op = op, .sources = {}, .result = {graph::Name("f32"), 1, 4}})
            .has_value();
    };
    EXPECT_TRUE(refuses({graph::Name("CONV_3D")}));
    EXPECT_TRUE(refuses({graph::Name("PAD"), {1, 0, 0, 1, 1, 1}}));
    EXPECT_FALSE(refuses({graph::Name("PAD"), {1, 1, 1, 1}}));
}

TEST_F(Tiles, AnIdThatNamesNothingIsAnErrorOnTheHostToo) {
    for (const bool is_expert : {false, true}) {
        const rig::BuiltGraph built([&](GraphBuilder& b) {
            ggml_tensor* rows = ggml_mul_mat(b, b.weight({width, width}), b.input({width, 2}));
            ggml_tensor* ids = b.given_ids({2}, {1, 8});
            b.output(is_expert ? ggml_add_id(b, rows, b.weight({width, 8}), ids)
                               : ggml_set_rows(b, b.state({width, 8}), rows, ids));
        });
        EXPECT_THROW(process.stream.compute(built.whole()), Error);
    }
}

}  // namespace
}  // namespace ggml_openvino::device
