// The forms that reach XMX compute what ggml does. No instrument runs those kernels, so the CPU plugin runs
// the forms.

#include <gtest/gtest.h>

#include <cstdint>
#include <tuple>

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

class GpuForms : public testing::TestWithParam<ggml_type> {};

TEST_P(GpuForms, OfJoinedMatricesAndOfExpertsAgreeWithGgml) {
    Process process(tuned_for_xmx);
    for (const std::int64_t tokens : {7, 1}) {
        EXPECT_LE(process.error(ffn(GetParam(), tokens)), rounded_twice);
        EXPECT_LE(process.error(moe_block(GetParam(), tokens)), rounded_twice);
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
        for (const rig::GraphSpec& spec : {ffn(GGML_TYPE_Q6_K, 7), moe_block(GGML_TYPE_Q6_K, 7)}) {
            const double error = process.error(spec);
            EXPECT_GT(error, least);
            EXPECT_LT(error, most);
        }
    }
}

TEST(TrialCases, PassWhereTheFusedOpsAreRight) {
    const runtime::Device device(settings());
    for (const auto make_case : {experts_case, delta_net_case, selective_scan_case}) {
        EXPECT_LE(run_trial(device, make_case(tuned_for_xmx)), 1e-3);
    }
}

}  // namespace
}  // namespace ggml_openvino::device
