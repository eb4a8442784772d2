// What lowering builds, where a right answer alone does not show it.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <openvino/core/model.hpp>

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

/// For each extension op, its kernels, each with its number of results.
std::vector<std::string> extension_ops(const rig::Recipe& recipe) {
    const rig::Trial trial(recipe);
    const graph::Capture capture = graph::capture(trial.whole());
    graph::Assumptions assumptions(capture.graph, capture.geometry, {});
    std::vector<std::string> found;
    for (const auto& node : lower(capture.graph, assumptions).model->get_ordered_ops()) {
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
