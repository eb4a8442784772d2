// Our declarations against the installed headers. The vtables have no installed header: the check at load
// holds them to the host.

#include "host/abi.h"

#include <ggml-backend.h>
#include <ggml.h>
#include <gtest/gtest.h>

#include <cstddef>

#include "host/host.h"
#include "rig/built_graph.h"

namespace ggml_openvino::host {
namespace {

#define EXPECT_SAME_FIELD(Ours, Theirs, field)                 \
    EXPECT_EQ(offsetof(Ours, field), offsetof(Theirs, field)); \
    EXPECT_EQ(sizeof(Ours::field), sizeof(Theirs::field))

TEST(Abi, TensorIsLaidOutAsInTheHeader) {
    EXPECT_SAME_FIELD(GgmlTensor, ggml_tensor, type);
    EXPECT_SAME_FIELD(GgmlTensor, ggml_tensor, ne);
    EXPECT_SAME_FIELD(GgmlTensor, ggml_tensor, nb);
    EXPECT_SAME_FIELD(GgmlTensor, ggml_tensor, op);
    EXPECT_SAME_FIELD(GgmlTensor, ggml_tensor, op_params);
    EXPECT_SAME_FIELD(GgmlTensor, ggml_tensor, flags);
    EXPECT_SAME_FIELD(GgmlTensor, ggml_tensor, src);
    EXPECT_SAME_FIELD(GgmlTensor, ggml_tensor, view_offs);
    EXPECT_SAME_FIELD(GgmlTensor, ggml_tensor, data);
    EXPECT_SAME_FIELD(GgmlTensor, ggml_tensor, name);
    EXPECT_EQ(offsetof(GgmlTensor, buffer), offsetof(ggml_tensor, buffer));
    EXPECT_EQ(offsetof(GgmlTensor, view_src), offsetof(ggml_tensor, view_src));
}

TEST(Abi, DevicePropertiesAreLaidOutAsInTheHeader) {
    EXPECT_EQ(sizeof(DeviceProperties), sizeof(ggml_backend_dev_props));
    EXPECT_SAME_FIELD(DeviceProperties, ggml_backend_dev_props, description);
    EXPECT_SAME_FIELD(DeviceProperties, ggml_backend_dev_props, memory_free);
    EXPECT_SAME_FIELD(DeviceProperties, ggml_backend_dev_props, memory_total);
    EXPECT_SAME_FIELD(DeviceProperties, ggml_backend_dev_props, type);
    EXPECT_SAME_FIELD(DeviceProperties, ggml_backend_dev_props, device_id);
    EXPECT_EQ(offsetof(DeviceProperties, caps), offsetof(ggml_backend_dev_props, caps));
    EXPECT_SAME_FIELD(DeviceProperties::Capabilities, ggml_backend_dev_caps, buffer_from_host_ptr);
}

TEST(Abi, ConstantsAreThoseOfTheHeader) {
    EXPECT_EQ(GgmlTensor::output_flag, GGML_TENSOR_FLAG_OUTPUT);
    EXPECT_EQ(GgmlTensor::compute_flag, GGML_TENSOR_FLAG_COMPUTE);
    EXPECT_EQ(static_cast<int>(Status::alloc_failed), GGML_STATUS_ALLOC_FAILED);
    EXPECT_EQ(static_cast<int>(Status::failed), GGML_STATUS_FAILED);
    EXPECT_EQ(static_cast<int>(LogLevel::debug), GGML_LOG_LEVEL_DEBUG);
    EXPECT_EQ(static_cast<int>(LogLevel::error), GGML_LOG_LEVEL_ERROR);
    EXPECT_EQ(static_cast<int>(Usage::weights), GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    EXPECT_EQ(static_cast<int>(Usage::compute), GGML_BACKEND_BUFFER_USAGE_COMPUTE);
    EXPECT_EQ(static_cast<int>(DeviceType::gpu), GGML_BACKEND_DEVICE_TYPE_GPU);
    EXPECT_EQ(static_cast<int>(DeviceType::integrated_gpu), GGML_BACKEND_DEVICE_TYPE_IGPU);
}

TEST(Host, CountsUsesInTheWholeGraph) {
    const rig::BuiltGraph built([](rig::GraphBuilder& b) {
        ggml_tensor* x = ggml_neg(b, b.input({4}));
        b.output(ggml_add(b, ggml_mul(b, x, x), x));
    });
    const GgmlGraph first = built.split(0, 1);
    EXPECT_EQ(use_count(first, *first.nodes[0]), 3);
    EXPECT_EQ(use_count(first, *first.nodes[2]), 0);
    EXPECT_EQ(use_count(first, GgmlTensor{}), std::nullopt);
    EXPECT_EQ(rig::ggml().usage_of(*first.nodes[0]), Usage::compute);
}

TEST(Host, HasADequantizerOnlyWithTheHostsBlocks) {
    EXPECT_EQ(rig::ggml().find_dequantizer("iq2_xs", 256, 74),
              ggml_get_type_traits(GGML_TYPE_IQ2_XS)->to_float);
    EXPECT_EQ(rig::ggml().find_dequantizer("iq2_xs", 256, 76), nullptr);
    EXPECT_EQ(rig::ggml().find_dequantizer("iq2_xs", 128, 74), nullptr);
    EXPECT_EQ(rig::ggml().find_dequantizer("iq2_xl", 256, 74), nullptr);
}

}  // namespace
}  // namespace ggml_openvino::host
