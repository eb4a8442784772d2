// The forms that reach XMX compute what ggml does. No instrument runs those kernels, so the CPU plugin runs
// the forms.

#include <gtest/gtest.h>
#include <openvino/core/op_extension.hpp>
#include <openvino/pass/constant_folding.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <ranges>
#include <tuple>

#include "formats/codebooks.h"
#include "runtime/views.h"
#include "targets/device/builder.h"
#include "targets/device/executable.h"
#include "targets/device/internal_ops.h"
#include "targets/device/trials.h"
#include "unit/runtime/process.h"

namespace ggml_openvino::device {
namespace {

using rig::GraphBuilder;
using runtime::Process;
using runtime::tuned_for_xmx;

constexpr std::int64_t width = 256;
constexpr std::int64_t experts = 6;
constexpr std::int64_t slots = 3;

/// ggml rounds activations to 8 bits before each of two matmuls in a row.
constexpr double rounded_twice = 1e-3;

/// As llama.cpp builds it, with a shared expert whose gate has one row.
rig::GraphSpec moe_block(ggml_type type, std::int64_t tokens) {
    return [=](GraphBuilder& b) {
        ggml_tensor* x = ggml_rms_norm(b, b.input({width, tokens}), 1e-5F);
        ggml_tensor* scores = ggml_soft_max(b, ggml_mul_mat(b, b.weight({width, experts}), x));
        ggml_tensor* ids = ggml_argsort_top_k(b, scores, slots);
        ggml_tensor* shares = ggml_get_rows(b, ggml_reshape_3d(b, scores, 1, experts, tokens), ids);
        const auto times_chosen = [&](ggml_tensor* rows) {
            return ggml_mul_mat_id(b, b.weight({width, width, experts}, type), rows, ids);
        };
        ggml_tensor* rows = ggml_reshape_3d(b, x, width, 1, tokens);
        ggml_tensor* gate = times_chosen(rows);
        ggml_tensor* results =
            ggml_mul(b, times_chosen(ggml_swiglu_split(b, gate, times_chosen(rows))), shares);
        ggml_tensor* sum = nullptr;
        for (std::size_t slot = 0; slot < slots; ++slot) {
            ggml_tensor* one = ggml_view_2d(b, results, width, tokens, results->nb[2], slot * results->nb[1]);
            sum = sum == nullptr ? one : ggml_add(b, sum, one);
        }
        b.output(sum);
        b.output(ggml_mul(b, x, ggml_sigmoid(b, ggml_mul_mat(b, b.weight({width, 1}), x))));
    };
}

rig::GraphSpec ffn(ggml_type type, std::int64_t tokens) {
    return [=](GraphBuilder& b) {
        const auto times = [&](ggml_tensor* x) { return ggml_mul_mat(b, b.weight({width, width}, type), x); };
        ggml_tensor* x = b.input({width, tokens});
        ggml_tensor* gate = times(x);
        b.output(times(ggml_swiglu_split(b, gate, times(x))));
    };
}

/// The CPU plugin exports the op for experts under a name that it cannot import, and its compressed form
/// under none.
class ImportsExperts : public ov::BaseOpExtension {
public:
    [[nodiscard]] const ov::DiscreteTypeInfo& get_type_info() const override {
        return gather_matmul_op().get_type_info();
    }
    [[nodiscard]] std::vector<ov::Extension::Ptr> get_attached_extensions() const override { return {}; }

    ov::OutputVector create(const ov::OutputVector& inputs,
                            ov::AttributeVisitor& /*visitor*/) const override {
        return gather_matmul_op().clone_with_new_inputs(inputs)->outputs();
    }
};

runtime::Device device_with_experts() {
    runtime::Device device(settings());
    device.add_extension(std::make_shared<ImportsExperts>());
    return device;
}

/// This takes the way of a program by hand, so that OpenVINO can work out the weights before it compiles.
double error_with_fused_experts(Capabilities capabilities, const rig::GraphSpec& spec,
                                const rig::GraphSpec& seen) {
    capabilities.fused_experts = true;
    const rig::BuiltGraph built(spec);
    const graph::Capture capture = graph::capture(rig::ggml(), built.whole());
    const std::vector others{graph::capture(rig::ggml(), rig::BuiltGraph(seen).whole()).geometry};
    graph::Assumptions assumptions(capture.graph, capture.geometry, others);
    DeviceBuilder builder(capture.graph, assumptions, capabilities,
                          [&](graph::TensorId root) { return runtime::memory_of(root, capture).data(); });
    const lower::Lowered lowered = lower::lower(capture.graph, assumptions, builder);
    EXPECT_TRUE(std::ranges::any_of(lowered.model->get_ops(),
                                    [](const auto& node) { return node->description() == "GatherMatmul"; }));
    ov::pass::ConstantFolding().run_on_model(lowered.model);

    const runtime::Device device = device_with_experts();
    Buffers buffers(device, [](ByteRange) {});
    DeviceExecutable(buffers, capabilities, capture.graph,
                     DevicePorts::decode(lowered.interface, capture.graph),
                     runtime::Blob::temporary(device.compile(lowered.model)), 1)
        .run(capture, {.threads = 1});
    return rig::error(rig::expected(spec), built.results());
}

class GpuForms : public testing::TestWithParam<ggml_type> {};

TEST_P(GpuForms, OfJoinedMatricesAndOfExpertsAgreeWithGgml) {
    formats::learn_codebooks(std::bind_front(&host::Host::find_dequantizer, &rig::ggml()));
    Process process(tuned_for_xmx);
    for (const auto& [tokens, other] : {std::pair{7, 1}, std::pair{1, 7}}) {
        const rig::GraphSpec block = moe_block(GetParam(), tokens);
        EXPECT_LE(process.error(ffn(GetParam(), tokens)), rounded_twice);
        EXPECT_LE(process.error(block), rounded_twice);
        EXPECT_LE(error_with_fused_experts(tuned_for_xmx, block, moe_block(GetParam(), other)),
                  rounded_twice);
    }
}

INSTANTIATE_TEST_SUITE_P(, GpuForms,
                         testing::Values(GGML_TYPE_F16, GGML_TYPE_Q2_K, GGML_TYPE_Q3_K, GGML_TYPE_Q4_0,
                                         GGML_TYPE_Q4_K, GGML_TYPE_Q5_1, GGML_TYPE_Q6_K, GGML_TYPE_Q8_0,
                                         GGML_TYPE_IQ4_NL, GGML_TYPE_MXFP4));

TEST(Requantizing, CostsWhatItsBitsAccountFor) {
    // Uniform weights in n steps have a relative squared error of 1 / n^2, in each matrix.
    for (const auto& [form, least, most] :
         {std::tuple{Requantize::int4, 3e-3, 4e-2}, std::tuple{Requantize::int8, 0.0, rounded_twice}}) {
        Capabilities capabilities = tuned_for_xmx;
        capabilities.requantize = form;
        Process process(capabilities);
        for (const double error : {process.error(ffn(GGML_TYPE_Q6_K, 7)),
                                   error_with_fused_experts(capabilities, moe_block(GGML_TYPE_Q6_K, 7),
                                                            moe_block(GGML_TYPE_Q6_K, 1))}) {
            EXPECT_GT(error, least);
            EXPECT_LT(error, most);
        }
    }
}

TEST(TrialCases, PassWhereTheFusedOpsAreRight) {
    const runtime::Device device = device_with_experts();
    // The experts' zero points are f16 even here, and their rounding adds up along a row.
    for (const auto& [make_case, limit] : {std::pair{&experts_case, 3e-3}, std::pair{&delta_net_case, 1e-5},
                                           std::pair{&selective_scan_case, 1e-5}}) {
        const TrialCase trial = make_case(tuned_for_xmx);
        ov::OutputVector fused;
        std::ranges::copy(trial.comparisons | std::views::keys, std::back_inserter(fused));
        ov::pass::ConstantFolding().run_on_model(std::make_shared<ov::Model>(fused, trial.inputs));
        EXPECT_LE(run_trial(device, trial), limit);
    }
}

}  // namespace
}  // namespace ggml_openvino::device
