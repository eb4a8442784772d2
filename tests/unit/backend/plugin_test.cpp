// The built plug-in, through ggml's public functions.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

#include "rig/plugin.h"

namespace ggml_openvino::backend {
namespace {

using rig::GraphBuilder;
using testing::HasSubstr;

bool supports(const ggml_tensor* node) {
    return ggml_backend_dev_supports_op(rig::plugin_device(), node);
}

TEST(Device, DescribesItself) {
    ggml_backend_dev_props properties{};
    ggml_backend_dev_get_props(rig::plugin_device(), &properties);
    EXPECT_STREQ(properties.name, "OPENVINO0");
    EXPECT_EQ(properties.type, GGML_BACKEND_DEVICE_TYPE_GPU);
    EXPECT_GT(properties.memory_free, 0);
    EXPECT_GE(properties.memory_total, properties.memory_free);
    EXPECT_TRUE(properties.caps.buffer_from_host_ptr);
}

TEST(Buffers, MappedMemoryIsBorrowedUnderATypeOfOurs) {
    alignas(64) std::array<std::byte, 256> memory{};
    const ggml_backend_buffer_ptr buffer(ggml_backend_dev_buffer_from_host_ptr(
        rig::plugin_device(), memory.data(), memory.size(), memory.size()));
    EXPECT_EQ(ggml_backend_buffer_get_base(buffer.get()), memory.data());
    EXPECT_STREQ(ggml_backend_buffer_name(buffer.get()),
                 ggml_backend_buft_name(ggml_backend_dev_buffer_type(rig::plugin_device())));
    EXPECT_TRUE(
        ggml_backend_dev_supports_buft(rig::plugin_device(), ggml_backend_buffer_get_type(buffer.get())));
    EXPECT_FALSE(ggml_backend_dev_supports_buft(rig::plugin_device(), ggml_backend_cpu_buffer_type()));
    ggml_backend_buffer_clear(buffer.get(), 7);
    EXPECT_THAT(memory, testing::Each(std::byte{7}));
}

TEST(Buffers, OneThatCannotFitIsNullWithAReason) {
    EXPECT_EQ(ggml_backend_buft_alloc_buffer(ggml_backend_dev_buffer_type(rig::plugin_device()),
                                             std::size_t{1} << 60),
              nullptr);
    EXPECT_THAT(rig::take_log(), HasSubstr("out of memory"));
}

TEST(Refusals, CoverWhatIsNotUnderstood) {
    GraphBuilder b;
    ggml_tensor* x = b.input({256, 2});
    EXPECT_FALSE(supports(ggml_map_custom1(b, x, nullptr, 1, nullptr)));
    EXPECT_FALSE(supports(ggml_mul_mat(b, ggml_new_tensor_2d(b, GGML_TYPE_Q8_K, 256, 2), x)));
    EXPECT_FALSE(supports(ggml_sum(b, ggml_transpose(b, x))));

    ggml_tensor* node = ggml_rms_norm(b, x, 1e-6F);
    EXPECT_TRUE(supports(node));
    node->op_params[1] = 1;
    EXPECT_FALSE(supports(node));
    node->op_params[1] = 0;
    node->src[1] = x;
    EXPECT_FALSE(supports(node));

    EXPECT_EQ(rig::plugin_counters()["refused_ops"]["RMS_NORM"], 2);
    const std::string log = rig::take_log();
    EXPECT_THAT(log,
                HasSubstr("MUL_MAT(q8_K, f32) -> f32 is left to the CPU backend: source 0 may not be q8_K"));
    EXPECT_FALSE(supports(node));
    EXPECT_EQ(rig::take_log(), "");
}

TEST(Refusals, AnOpOnStateInMidGraphRunsOnTheCpuBackend) {
    const rig::GraphSpec spec = [](GraphBuilder& b) {
        ggml_tensor* state = b.state({4, 4});
        ggml_tensor* x = ggml_cpy(b, ggml_tanh(b, b.input({4, 4})), state);
        b.output(ggml_neg(b, ggml_diag_mask_zero_inplace(b, x, 0)));
    };
    const rig::Outcome outcome = rig::run_in_plugin(spec);
    ASSERT_EQ(outcome.status, GGML_STATUS_SUCCESS);
    EXPECT_EQ(outcome.ops_in_plugin, outcome.ops - 1);
    EXPECT_LE(rig::error(rig::expected(spec), outcome.results), rig::rounding);
}

TEST(Refusals, WhatTheCpuBackendWritesToStateIsSeenAfterwards) {
    const rig::GraphSpec spec = [](GraphBuilder& b) {
        ggml_tensor* state = b.state({4, 4}, GGML_TYPE_F16);
        b.output(ggml_cast(b, state, GGML_TYPE_F32));
        const auto count_up = [](ggml_tensor* to, const ggml_tensor*, const ggml_tensor* step, int thread,
                                 int, void*) {
            auto* const first = static_cast<ggml_fp16_t*>(to->data);
            if (thread == 0) {
                *first =
                    ggml_fp32_to_fp16(ggml_fp16_to_fp32(*first) + *static_cast<const float*>(step->data));
            }
        };
        b.run(ggml_map_custom2_inplace(b, state, ggml_exp(b, b.input({1})), count_up, 1, nullptr));
        b.output(ggml_cast(b, state, GGML_TYPE_F32));
    };
    const rig::Outcome outcome = rig::run_in_plugin(spec);
    ASSERT_EQ(outcome.status, GGML_STATUS_SUCCESS);
    EXPECT_EQ(outcome.ops_in_plugin, outcome.ops - 1);
    EXPECT_LE(rig::error(rig::expected(spec), outcome.results), rig::rounding);
    EXPECT_NE(outcome.results.at(1), outcome.results.at(2));
    EXPECT_THAT(rig::take_log(), HasSubstr("MAP_CUSTOM2(f16, f32) -> f16 is left to the CPU backend"));
}

TEST(Failures, ARefusedOpThatIsSentAnywayIsAStatus) {
    const rig::BuiltGraph built(
        [](GraphBuilder& b) { b.output(ggml_diag_mask_zero(b, b.input({4, 4}), 0)); });
    const ggml_backend_ptr plugin(ggml_backend_dev_init(rig::plugin_device(), nullptr));
    host::GgmlGraph graph = built.whole();
    EXPECT_EQ(ggml_backend_graph_compute(plugin.get(), reinterpret_cast<ggml_cgraph*>(&graph)),
              GGML_STATUS_FAILED);
    EXPECT_THAT(rig::take_log(), HasSubstr("cannot run DIAG_MASK_ZERO"));
}

TEST(Failures, OneInsideOpenVinoIsAStatusAndTheNextRunIsRight) {
    const auto lookup = [](std::int64_t bound) -> rig::GraphSpec {
        return [=](GraphBuilder& b) {
            ggml_tensor* table = b.weight({8, 4});
            b.output(ggml_get_rows(b, table, b.ids({9}, bound)));
        };
    };
    for (const int threads : {1, 2}) {
        EXPECT_EQ(rig::run_in_plugin(lookup(9), threads).status, GGML_STATUS_FAILED) << threads;
        EXPECT_THAT(rig::take_log(), HasSubstr("cannot compute a graph"));
        EXPECT_EQ(rig::error(rig::expected(lookup(4)), rig::run_in_plugin(lookup(4), threads).results), 0);
    }
}

TEST(Failures, MemoryRunningOutInARunIsAStatus) {
    // The 256 TiB in the middle exist only for OpenVINO: ggml is never asked to allocate this graph.
    GraphBuilder b;
    ggml_tensor* x = b.weight({1});
    ggml_tensor* huge = ggml_repeat_4d(b, b.state({1}), 1 << 23, 1 << 23, 1, 1);
    ggml_tensor* sum = b.output(ggml_sum_rows(b, ggml_transpose(b, ggml_sum_rows(b, huge))));
    b.allocate_lasting(ggml_backend_dev_buffer_type(rig::plugin_device()));
    sum->data = x->data;
    const ggml_backend_ptr plugin(ggml_backend_dev_init(rig::plugin_device(), nullptr));
    EXPECT_LT(ggml_backend_graph_compute(plugin.get(), b.graph()), GGML_STATUS_SUCCESS);
    EXPECT_THAT(rig::take_log(), testing::ContainsRegex("cannot compute a graph.*(allocate|memory)"));
}

}  // namespace
}  // namespace ggml_openvino::backend
