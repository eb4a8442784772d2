// What lowering builds, where a right answer alone does not show it.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <openvino/core/model.hpp>

#include <memory>
#include <string>
#include <vector>

#include "graph/capture.h"
#include "lower/kernel_op.h"
#include "lower/lower.h"
#include "rig/trial.h"

namespace ggml_openvino::lower {
namespace {

using rig::Builder;
using testing::ElementsAre;

std::shared_ptr<ov::Model> lowered(const rig::Recipe& recipe, const std::vector<graph::Geometry>& seen = {}) {
    const rig::Trial trial(recipe);
    const graph::Capture capture = graph::capture(rig::ggml(), trial.whole());
    graph::Assumptions assumptions(capture.graph, capture.geometry, seen);
    return lower(capture.graph, assumptions).model;
}

/// For each extension op, its kernels, each with its number of results.
std::vector<std::string> extension_ops(const rig::Recipe& recipe) {
    std::vector<std::string> found;
    for (const auto& node : lowered(recipe)->get_ordered_ops()) {
        if (const auto op = ov::as_type_ptr<KernelOp>(node)) {
            std::string& steps = found.emplace_back();
            for (const Step& step : op->call().steps) {
                steps += (steps.empty() ? "" : " ") + step.kernel + ":" + std::to_string(step.results.size());
            }
        }
    }
    return found;
}

ggml_tensor* project(Builder& b, ggml_tensor* x) {
    return ggml_mul_mat(b, b.weight({8, 8}), x);
}

TEST(Model, AFeedForwardBlockIsTwoOps) {
    const auto block = [](Builder& b) {
        ggml_tensor* x = b.input({8, 3});
        ggml_tensor* gate = project(b, x);
        ggml_tensor* sum = ggml_add(b, project(b, ggml_swiglu_split(b, gate, project(b, x))), x);
        b.output(ggml_mul(b, ggml_rms_norm(b, sum, 0), b.weight({8})));
    };
    EXPECT_THAT(extension_ops(block),
                ElementsAre("multiply:2 swiglu:1", "multiply:1 add:1 rms_norm:1 mul:1"));
}

TEST(Model, OnlyExtensionOpsThatMeetOthersHaveDynamicShapes) {
    const auto layers = [](std::int64_t tokens) -> rig::Recipe {
        return [=](Builder& b) {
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
         lowered(layers(3), {graph::capture(rig::ggml(), rig::Trial(layers(1)).whole()).geometry})
             ->get_ordered_ops()) {
        if (ov::is_type<KernelOp>(node)) {
            dynamic.push_back(node->is_dynamic() || node->get_output_partial_shape(0).is_dynamic());
        }
    }
    // The first takes RoPE's waves, and the last gives the result.
    EXPECT_THAT(dynamic, ElementsAre(true, false, false, true));
}

// An adapter's matrices are not weights, so its product stands between siblings without being one.
TEST(Model, NoProductIsComputedTwice) {
    const auto adapted = [](Builder& b) {
        ggml_tensor* x = b.input({8, 3});
        b.output(project(b, x));
        b.output(ggml_mul_mat(b, b.state({8, 2}), x));
        b.output(project(b, x));
    };
    EXPECT_THAT(extension_ops(adapted), testing::UnorderedElementsAre("multiply:2", "multiply:1"));
}

}  // namespace
}  // namespace ggml_openvino::lower
