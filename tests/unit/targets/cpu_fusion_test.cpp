// What lowering builds, where a right answer alone does not show it.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <openvino/core/model.hpp>

#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>
#include "graph/capture.h"
#include "lower/lower.h"
#include "rig/built_graph.h"
#include "targets/cpu/builder.h"
#include "targets/cpu/extension_op.h"

namespace ggml_openvino::cpu {
namespace {

using rig::GraphBuilder;
using testing::ElementsAre;

std::shared_ptr<ov::Model> lowered(const rig::GraphSpec& spec,
                                   const std::vector<graph::Geometry>& seen = {}) {
    const rig::BuiltGraph built(spec);
    const graph::Capture capture = graph::capture(rig::ggml(), built.whole());
    graph::Assumptions assumptions(capture.graph, capture.geometry, seen);
    CpuBuilder builder(capture.graph, assumptions);
    return lower::lower(capture.graph, assumptions, builder).model;
}

/// For each fused kernel, its instructions, each with its number of results.
std::vector<std::string> fused_kernels(const rig::GraphSpec& spec) {
    std::vector<std::string> found;
    for (const auto& node : lowered(spec)->get_ordered_ops()) {
        const auto op = ov::as_type_ptr<ExtensionOp>(node);
        for (const FusedKernel& fused : op ? op->fused_kernels() : std::vector<FusedKernel>()) {
            std::string& text = found.emplace_back();
            for (const Instruction& each : fused.instructions) {
                text +=
                    fmt::format("{}{}:{}", text.empty() ? "" : " ", each.op.name.text(), each.results.size());
            }
        }
    }
    return found;
}

ggml_tensor* project(GraphBuilder& b, ggml_tensor* x) {
    return ggml_mul_mat(b, b.weight({8, 8}), x);
}

TEST(CpuModel, AFeedForwardBlockIsTwoKernels) {
    const auto block = [](GraphBuilder& b) {
        ggml_tensor* x = b.input({8, 3});
        ggml_tensor* gate = project(b, x);
        ggml_tensor* sum = ggml_add(b, project(b, ggml_swiglu_split(b, gate, project(b, x))), x);
        b.output(ggml_mul(b, ggml_rms_norm(b, sum, 0), b.weight({8})));
    };
    EXPECT_THAT(fused_kernels(block), ElementsAre("MUL_MAT:2 SWIGLU:1", "MUL_MAT:1 ADD:1 RMS_NORM:1 MUL:1"));
}

TEST(CpuModel, AllKernelsOfARunAreOneOpThatKeepsOneTeam) {
    const auto layers = [](std::int64_t tokens) -> rig::GraphSpec {
        return [=](GraphBuilder& b) {
            ggml_tensor* x = b.input({8, 1, tokens});
            ggml_tensor* positions = b.ids({tokens}, 9);
            for (int layer = 0; layer < 50; ++layer) {
                x = ggml_rope(b, project(b, x), positions, 8, 0);
            }
            b.output(x);
        };
    };
    const auto model =
        lowered(layers(3), {graph::capture(rig::ggml(), rig::BuiltGraph(layers(1)).whole()).geometry});
    EXPECT_EQ(std::ranges::count_if(model->get_ops(),
                                    [](const auto& node) { return ov::is_type<ExtensionOp>(node); }),
              1);
}

TEST(CpuModel, ARouterIsOneKernel) {
    const auto router = [](GraphBuilder& b) {
        ggml_tensor* scores = ggml_soft_max(b, project(b, b.input({8, 3})));
        ggml_tensor* chosen =
            ggml_get_rows(b, ggml_reshape_3d(b, scores, 1, 8, 3), ggml_argsort_top_k(b, scores, 2));
        chosen = ggml_reshape_2d(b, chosen, 2, 3);
        b.output(ggml_div(b, chosen, ggml_clamp(b, ggml_sum_rows(b, chosen), 1e-4F, 1e4F)));
    };
    EXPECT_THAT(fused_kernels(router),
                ElementsAre("MUL_MAT:1 SOFT_MAX:1 ARGSORT:1 GET_ROWS:1 SUM_ROWS:1 CLAMP:1 DIV:1"));
}

TEST(CpuModel, AShortConvolutionJoinsItsMatmul) {
    const auto mixer = [](GraphBuilder& b) {
        ggml_tensor* past = ggml_scale_inplace(b, b.state({3, 8}), 0);
        ggml_tensor* x = ggml_concat(b, past, ggml_transpose(b, project(b, b.input({8, 5}))), 0);
        b.output(ggml_l2_norm(b, ggml_silu(b, ggml_ssm_conv(b, x, b.weight({4, 8}))), 1e-6F));
    };
    EXPECT_THAT(fused_kernels(mixer), ElementsAre("SCALE:1 MUL_MAT:1 CONCAT:1 SSM_CONV:1 SILU:1 L2_NORM:1"));
}

TEST(CpuModel, ADeltaNetWritesItsStateToTheCache) {
    const auto layer = [](GraphBuilder& b) {
        ggml_tensor* cache = b.state({16, 3});
        ggml_tensor* start = ggml_reshape_3d(b, ggml_get_rows(b, cache, b.ids({1}, 3)), 16, 1, 1);
        ggml_tensor* x = b.input({4, 1, 2});
        ggml_tensor* gate = b.input({1, 1, 2});
        ggml_tensor* both = ggml_gated_delta_net(b, x, x, x, gate, gate, start);
        b.run(ggml_cpy(b, ggml_view_1d(b, both, 16, 8 * sizeof(float)), ggml_view_1d(b, cache, 16, 0)));
        b.output(ggml_silu(b, ggml_view_1d(b, both, 8, 0)));
    };
    EXPECT_THAT(fused_kernels(layer), ElementsAre("GET_ROWS:1 GATED_DELTA_NET:2 SILU:1"));
}

TEST(CpuModel, MambaMayWriteItsStateToTheCache) {
    const auto layer = [](GraphBuilder& b) {
        ggml_tensor* cache = b.state({16, 3});
        ggml_tensor* x = b.input({4, 1, 2});
        ggml_tensor* both = b.run(ggml_ssm_scan(b, ggml_reshape_4d(b, cache, 4, 4, 1, 3), x, b.input({1, 2}),
                                                b.weight({1, 1}), x, x, b.ids({1}, 3)));
        b.run(ggml_cpy(b, ggml_get_rows(b, cache, b.ids({1}, 3)), ggml_view_1d(b, cache, 16, cache->nb[1])));
        b.run(ggml_cpy(b, ggml_view_1d(b, both, 16, 8 * sizeof(float)), ggml_view_1d(b, cache, 16, 0)));
        b.output(ggml_silu(b, ggml_view_1d(b, both, 8, 0)));
    };
    EXPECT_THAT(fused_kernels(layer), ElementsAre("SSM_SCAN:2 GET_ROWS:1 CPY:1 CPY:1 SILU:1"));
}

// An adapter's matrices are not weights, so its matmul stands between siblings without being one.
TEST(CpuModel, NoMatmulIsComputedTwice) {
    const auto adapted = [](GraphBuilder& b) {
        ggml_tensor* x = b.input({8, 3});
        b.output(project(b, x));
        b.output(ggml_mul_mat(b, b.state({8, 2}), x));
        b.output(project(b, x));
    };
    EXPECT_THAT(fused_kernels(adapted), testing::UnorderedElementsAre("MUL_MAT:2", "MUL_MAT:1"));
}

}  // namespace
}  // namespace ggml_openvino::cpu
