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

/// For each extension op, its kernels, each with its number of results.
std::vector<std::string> extension_ops(const rig::GraphSpec& spec) {
    std::vector<std::string> found;
    for (const auto& node : lowered(spec)->get_ordered_ops()) {
        if (const auto op = ov::as_type_ptr<ExtensionOp>(node)) {
            std::string& text = found.emplace_back();
            for (const Instruction& each : op->fused_kernel().instructions) {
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

TEST(CpuModel, AFeedForwardBlockIsTwoOps) {
    const auto block = [](GraphBuilder& b) {
        ggml_tensor* x = b.input({8, 3});
        ggml_tensor* gate = project(b, x);
        ggml_tensor* sum = ggml_add(b, project(b, ggml_swiglu_split(b, gate, project(b, x))), x);
        b.output(ggml_mul(b, ggml_rms_norm(b, sum, 0), b.weight({8})));
    };
    EXPECT_THAT(extension_ops(block), ElementsAre("MUL_MAT:2 SWIGLU:1", "MUL_MAT:1 ADD:1 RMS_NORM:1 MUL:1"));
}

TEST(CpuModel, OnlyExtensionOpsThatMeetOthersHaveDynamicShapes) {
    const auto layers = [](std::int64_t tokens) -> rig::GraphSpec {
        return [=](GraphBuilder& b) {
            ggml_tensor* x = b.input({8, 1, tokens});
            ggml_tensor* positions = b.ids({tokens}, 9);
            for (int layer = 0; layer < 4; ++layer) {
                x = ggml_rope(b, project(b, x), positions, 8, 0);
            }
            b.output(x);
        };
    };
    std::vector<bool> dynamic;
    for (const auto& node :
         lowered(layers(3), {graph::capture(rig::ggml(), rig::BuiltGraph(layers(1)).whole()).geometry})
             ->get_ordered_ops()) {
        if (ov::is_type<ExtensionOp>(node)) {
            dynamic.push_back(node->is_dynamic() || node->get_output_partial_shape(0).is_dynamic());
        }
    }
    // The first takes RoPE's cos/sin table, and the last gives the result.
    EXPECT_THAT(dynamic, ElementsAre(true, false, false, true));
}

// An adapter's matrices are not weights, so its matmul stands between siblings without being one.
TEST(CpuModel, NoMatmulIsComputedTwice) {
    const auto adapted = [](GraphBuilder& b) {
        ggml_tensor* x = b.input({8, 3});
        b.output(project(b, x));
        b.output(ggml_mul_mat(b, b.state({8, 2}), x));
        b.output(project(b, x));
    };
    EXPECT_THAT(extension_ops(adapted), testing::UnorderedElementsAre("MUL_MAT:2", "MUL_MAT:1"));
}

}  // namespace
}  // namespace ggml_openvino::cpu
