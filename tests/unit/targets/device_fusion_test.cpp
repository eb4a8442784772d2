// What OpenVINO makes of the models of the portable target.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <openvino/runtime/core.hpp>

#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "graph/capture.h"
#include "lower/lower.h"
#include "rig/built_graph.h"
#include "targets/device/builder.h"

namespace ggml_openvino::device {
namespace {

using rig::GraphBuilder;
using testing::Contains;
using testing::Each;

constexpr std::int64_t width = 512;

const std::map<ggml_type, ov::element::Type> code_types{
    {GGML_TYPE_Q2_K, ov::element::u2},      {GGML_TYPE_Q4_0, ov::element::u4},
    {GGML_TYPE_Q4_K, ov::element::u4},      {GGML_TYPE_Q6_K, ov::element::u8},
    {GGML_TYPE_MXFP4, ov::element::f4e2m1}, {GGML_TYPE_NVFP4, ov::element::f4e2m1}};

/// A norm, two matmuls with each a kind of RoPE, and three experts.
rig::GraphSpec layer(ggml_type type, std::int64_t tokens) {
    return [=](GraphBuilder& b) {
        ggml_tensor* x = ggml_rms_norm(b, b.input({width, tokens}), 1e-5F);
        x = ggml_mul(b, x, b.weight({width}));
        ggml_tensor* positions = b.ids({tokens}, 60);
        for (const int mode : {GGML_ROPE_TYPE_NORMAL, GGML_ROPE_TYPE_NEOX}) {
            ggml_tensor* q = ggml_mul_mat(b, b.weight({width, 128}, type), x);
            b.output(ggml_rope(b, ggml_reshape_3d(b, q, 64, 2, tokens), positions, 64, mode));
        }
        ggml_tensor* experts = b.weight({width, 128, 3}, type);
        b.output(ggml_mul_mat_id(b, experts, ggml_reshape_3d(b, x, width, 1, tokens), b.ids({2, tokens}, 3)));
    };
}

class Fusions : public testing::TestWithParam<ggml_type> {
protected:
    static std::shared_ptr<ov::Model> lowered() {
        const ggml_type type = GetParam();
        const rig::BuiltGraph built(layer(type, 5));
        const graph::Capture capture = graph::capture(rig::ggml(), built.whole());
        const std::vector seen{graph::capture(rig::ggml(), rig::BuiltGraph(layer(type, 1)).whole()).geometry};
        graph::Assumptions assumptions(capture.graph, capture.geometry, seen);
        const auto weights = [&](graph::TensorId root) {
            return static_cast<const std::byte*>(capture.bindings[static_cast<std::size_t>(root)]->data);
        };
        DeviceBuilder builder(capture.graph, assumptions, {}, weights);
        return lower::lower(capture.graph, assumptions, builder).model;
    }
};

TEST_P(Fusions, FireAndWeightsStayCompressedThroughABlob) {
    const std::shared_ptr<ov::Model> model = lowered();
    for (const auto& node : model->get_ops()) {
        EXPECT_THAT(node->get_type_info().get_version(), testing::StartsWith("opset"));
    }
    EXPECT_TRUE(model->is_dynamic());

    ov::Core core;
    const ov::AnyMap properties{ov::hint::inference_precision(ov::element::f32)};
    std::stringstream blob;
    core.compile_model(model, "CPU", properties).export_model(blob);
    std::vector<std::string> layers;
    std::vector<ov::element::Type> matrices;
    for (const auto& node : core.import_model(blob, "CPU", properties).get_runtime_model()->get_ops()) {
        layers.push_back(node->get_rt_info().at("layerType").as<std::string>());
        if (layers.back() == "FullyConnected" && ov::shape_size(node->get_input_shape(1)) == width * 128) {
            matrices.push_back(node->get_input_element_type(1));
        }
    }
    EXPECT_THAT(layers, Contains("RMS").Times(1));
    EXPECT_THAT(layers, Contains("RoPE").Times(2));
    EXPECT_EQ(matrices.size(), 2 + 3);
    EXPECT_THAT(matrices, Each(code_types.at(GetParam())));
}

INSTANTIATE_TEST_SUITE_P(, Fusions,
                         testing::Values(GGML_TYPE_Q2_K, GGML_TYPE_Q4_0, GGML_TYPE_Q4_K, GGML_TYPE_Q6_K,
                                         GGML_TYPE_MXFP4, GGML_TYPE_NVFP4));

}  // namespace
}  // namespace ggml_openvino::device
