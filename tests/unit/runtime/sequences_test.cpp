// One program serves a layer with state while sequences join and leave its batches.

#include <gtest/gtest.h>

#include <array>
#include <utility>

#include "unit/runtime/process.h"

namespace ggml_openvino::runtime {
namespace {

using rig::GraphBuilder;
using Size = std::int64_t;

constexpr Size width = 16;
constexpr Size heads = 2;
constexpr Size cells = 4;

struct Part {
    const char* name;
    void (*build)(GraphBuilder&, Size tokens, Size sequences);
};

void PrintTo(const Part& part, std::ostream* out) {
    *out << part.name;
}

ggml_tensor* recall(GraphBuilder& b, ggml_tensor* state, Size sequences) {
    return ggml_get_rows(b, state, b.ids({sequences}, cells));
}

void remember(GraphBuilder& b, ggml_tensor* x, ggml_tensor* state) {
    b.run(ggml_cpy(b, x, ggml_view_1d(b, state, ggml_nelements(x), 0)));
}

void convolution(GraphBuilder& b, Size tokens, Size sequences) {
    ggml_tensor* state = b.state({3 * width, cells});
    ggml_tensor* past = ggml_reshape_3d(b, recall(b, state, sequences), 3, width, sequences);
    ggml_tensor* now =
        ggml_reshape_3d(b, ggml_neg(b, b.input({width, tokens * sequences})), width, tokens, sequences);
    ggml_tensor* x = ggml_concat(b, past, ggml_transpose(b, now), 0);
    remember(b, ggml_view_3d(b, x, 3, width, sequences, x->nb[1], x->nb[2], tokens * x->nb[0]), state);
    b.output(ggml_silu(b, ggml_ssm_conv(b, x, b.weight({4, width}))));
}

void delta_net(GraphBuilder& b, Size tokens, Size sequences) {
    const auto series = [&](Size size) { return ggml_neg(b, b.input({size, heads, tokens, sequences})); };
    constexpr Size matrices = width * width * heads;
    ggml_tensor* state = b.state({matrices, cells});
    const std::array inputs{series(width), ggml_l2_norm(b, series(width), 1e-6F), series(width), series(1),
                            series(1)};
    ggml_tensor* start = ggml_reshape_3d(b, recall(b, state, sequences), matrices, 1, sequences);
    ggml_tensor* both = ggml_gated_delta_net(b, inputs[0], inputs[1], inputs[2], inputs[3], inputs[4], start);
    remember(b, ggml_view_1d(b, both, matrices * sequences, tokens * sequences * both->nb[1]), state);
    b.output(ggml_neg(b, ggml_view_2d(b, both, width * heads, tokens * sequences, both->nb[1], 0)));
}

void attention(GraphBuilder& b, Size tokens, Size sequences) {
    ggml_tensor* cache = b.state({width, 8, cells});
    ggml_tensor* used = ggml_view_3d(b, cache, width, 8, sequences, cache->nb[1], cache->nb[2], 0);
    ggml_tensor* x = ggml_neg(b, b.input({width, tokens, sequences}));
    b.run(ggml_set_rows(b, used, x, b.ids({tokens}, 8)));
    ggml_tensor* kv =
        ggml_view_4d(b, cache, width, 8, 1, sequences, cache->nb[1], cache->nb[2], cache->nb[2], 0);
    ggml_tensor* q = ggml_permute(b, ggml_neg(b, b.input({width, heads, tokens, sequences})), 0, 2, 1, 3);
    b.output(ggml_flash_attn_ext(b, q, kv, kv, b.mask({8, tokens, 1, sequences}), 1, 0, 0));
}

class Sequences : public WithCache, public testing::WithParamInterface<Part> {};

TEST_P(Sequences, ComeAndGo) {
    const auto batch = [](Size tokens, Size sequences) {
        return [=](GraphBuilder& b) { GetParam().build(b, tokens, sequences); };
    };
    Process process;
    process.stream.preview(rig::BuiltGraph(batch(8, cells)).whole());
    constexpr std::array<std::pair<Size, Size>, 10> batches{
        {{1, 1}, {1, 2}, {2, 1}, {2, 2}, {1, 2}, {1, 1}, {1, 3}, {5, 3}, {5, 1}, {5, 4}}};
    for (const auto& [tokens, sequences] : batches) {
        EXPECT_LE(process.error(batch(tokens, sequences)), rig::rounding) << tokens << " x " << sequences;
    }
}

INSTANTIATE_TEST_SUITE_P(, Sequences,
                         testing::Values(Part{"convolution", convolution}, Part{"delta_net", delta_net},
                                         Part{"attention", attention}),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace ggml_openvino::runtime
