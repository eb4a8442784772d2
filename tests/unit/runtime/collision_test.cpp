// Pairs of graphs that a count of nodes and a list of names cannot tell apart.

#include <gmock/gmock.h>

#include <array>

#include "unit/runtime/process.h"

namespace ggml_openvino::runtime {
namespace {

using rig::GraphBuilder;

struct Pair {
    const char* difference;
    void (*build)(GraphBuilder&, bool second);
};

void PrintTo(const Pair& pair, std::ostream* out) {
    *out << pair.difference;
}

ggml_tensor* projected(GraphBuilder& b, ggml_tensor* x) {
    return ggml_mul_mat(b, b.weight({x->ne[0], 5}), x);
}

constexpr std::array pairs{
    Pair{"token_count",
         [](GraphBuilder& b, bool second) {
             b.output(ggml_silu(b, projected(b, b.input({8, second ? 6 : 1}))));
         }},
    Pair{"token_count_under_a_transpose",
         [](GraphBuilder& b, bool second) {
             // With one token the transpose moves nothing.
             ggml_tensor* x = ggml_transpose(b, ggml_neg(b, b.input({4, second ? 4 : 1})));
             b.output(ggml_concat(b, x, x, 0));
         }},
    Pair{"view_offset",
         [](GraphBuilder& b, bool second) {
             b.output(ggml_tanh(b, ggml_view_1d(b, ggml_neg(b, b.input({12})), 6, second ? 24 : 0)));
         }},
    Pair{"view_offset_in_state",
         [](GraphBuilder& b, bool second) {
             ggml_tensor* x = b.input({6});
             b.run(ggml_cpy(b, x, ggml_view_1d(b, b.state({12}), 6, second ? 24 : 0)));
         }},
    Pair{"view_stride",
         [](GraphBuilder& b, bool second) {
             ggml_tensor* x = ggml_neg(b, b.input({4, 3, 3}));
             b.output(ggml_rms_norm(
                 b, ggml_view_3d(b, x, 4, 3, 3, x->nb[second ? 2 : 1], x->nb[second ? 1 : 2], 0), 0));
         }},
    Pair{"empty_or_full_view",
         [](GraphBuilder& b, bool second) {
             ggml_tensor* state = b.state({8, 2});
             b.run(ggml_scale_inplace(b, ggml_view_1d(b, state, second ? 16 : 0, 0), 0));
             b.output(ggml_add(b, b.input({8, 2}), state));
         }},
    Pair{"broadcast_or_repeat",
         [](GraphBuilder& b, bool second) {
             ggml_tensor* x = b.input({4, 6});
             b.output(ggml_mul(b, x, b.input({4, second ? 3 : 1})));
         }},
    Pair{"edge",
         [](GraphBuilder& b, bool second) {
             ggml_tensor* x = b.run(ggml_neg(b, b.input({8})));
             ggml_tensor* y = b.run(ggml_tanh(b, x));
             b.output(second ? ggml_sub(b, x, y) : ggml_sub(b, y, x));
         }},
    Pair{"type",
         [](GraphBuilder& b, bool second) {
             ggml_tensor* table = b.weight({8, 4}, second ? GGML_TYPE_BF16 : GGML_TYPE_F16);
             b.output(ggml_get_rows(b, table, b.ids({3}, 4)));
         }},
    Pair{"parameter", [](GraphBuilder& b,
                         bool second) { b.output(ggml_rms_norm(b, b.input({8, 2}), second ? 1.0F : 0.0F)); }},
    Pair{"scale_factor",
         [](GraphBuilder& b, bool second) { b.output(ggml_scale(b, b.input({8}), second ? 3.0F : 1.0F)); }},
    Pair{"unary_function",
         [](GraphBuilder& b, bool second) {
             b.output(ggml_unary(b, b.input({8}), second ? GGML_UNARY_OP_TANH : GGML_UNARY_OP_RELU));
         }},
    Pair{"aliasing",
         [](GraphBuilder& b, bool second) {
             ggml_tensor* written = b.state({8});
             ggml_tensor* other = b.state({8});
             b.run(ggml_cpy(b, b.input({8}), ggml_view_1d(b, written, 8, 0)));
             b.output(ggml_neg(b, ggml_view_1d(b, second ? written : other, 8, 0)));
         }},
    Pair{"in_place_or_not",
         [](GraphBuilder& b, bool second) {
             ggml_tensor* x = ggml_neg(b, b.input({8}));
             ggml_tensor* y = b.run(second ? ggml_sqr_inplace(b, x) : ggml_sqr(b, x));
             b.output(ggml_add(b, x, y));
         }},
};

class Collisions : public WithCache, public testing::WithParamInterface<std::tuple<Pair, bool>> {
protected:
    /// In the order of this test, with every node under one name.
    static rig::GraphSpec member(int index) {
        return [index](GraphBuilder& b) {
            const auto& [pair, reversed] = GetParam();
            pair.build(b, (index == 1) != reversed);
            for (int i = 0; i < ggml_graph_n_nodes(b.graph()); ++i) {
                ggml_set_name(ggml_graph_node(b.graph(), i), "node");
            }
        };
    }
};

TEST_P(Collisions, LookAlikeAndDiffer) {
    EXPECT_EQ(rig::BuiltGraph(member(0)).nodes(), rig::BuiltGraph(member(1)).nodes());
    EXPECT_GT(rig::error(rig::expected(member(0)), rig::expected(member(1))), 1000 * rig::rounding);
}

TEST_P(Collisions, AreRightInOneProcess) {
    Process process;
    const Rise compiles(counters().compiles);
    for (const int index : {0, 1, 0, 1}) {
        EXPECT_LE(process.error(member(index)), rig::rounding) << index;
    }
    EXPECT_LE(*compiles, 2);
}

TEST_P(Collisions, AreRightThroughTheDisk) {
    for (const int index : {0, 1}) {
        EXPECT_LE(Process(folder).error(member(index)), rig::rounding) << index;
    }
    const Rise compiles(counters().compiles);
    const Rise hits(counters().disk_hits);
    for (const int index : {0, 1}) {
        EXPECT_LE(Process(folder).error(member(index)), rig::rounding) << index;
    }
    EXPECT_EQ(*compiles, 0);
    EXPECT_EQ(*hits, 2);
}

INSTANTIATE_TEST_SUITE_P(, Collisions, testing::Combine(testing::ValuesIn(pairs), testing::Bool()),
                         [](const auto& test) {
                             return std::string(std::get<0>(test.param).difference) +
                                    (std::get<1>(test.param) ? "_reversed" : "");
                         });

}  // namespace
}  // namespace ggml_openvino::runtime
