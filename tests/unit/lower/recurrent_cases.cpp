// Cases for the ops of recurrent layers.

#include <array>

#include "unit/lower/cases.h"

namespace ggml_openvino::lower {
namespace {

using rig::GraphBuilder;
using Size = std::int64_t;

ggml_tensor* delta_net(GraphBuilder& b, Size n, Size gate_size, Size snapshots, Size sequences = 2) {
    constexpr Size size = 13;
    const Size tokens = snapshots == 1 ? n : n + snapshots;  // Snapshots of no token are undefined.
    auto* q = b.input({size, 2, tokens, sequences});
    auto* k = ggml_l2_norm(b, b.input({size, 2, tokens, sequences}), 1e-6F);
    auto* wide = b.input({size + 3, 4, tokens, sequences});
    auto* v = ggml_view_4d(b, wide, size, 4, tokens, sequences, wide->nb[1], wide->nb[2], wide->nb[3], 8);
    auto* gate = ggml_neg(b, ggml_abs(b, b.input({gate_size, 4, tokens, sequences})));
    auto* beta = b.input({1, 4, tokens, sequences});
    return ggml_gated_delta_net(b, q, k, v, gate, beta, b.state({size * size * 4, snapshots, sequences}));
}

/// Two sequences, which start from two of three states. Like llama.cpp's, B and C are parts of one tensor.
ggml_tensor* ssm_scan(GraphBuilder& b, Size n, Size width, Size groups, Size rates) {
    constexpr Size size = 11;
    constexpr Size heads = 6;
    const Size tokens = n + 1;  // With none, ggml leaves the states undefined.
    auto* states = b.state({size, width, heads, 3});
    auto* x = b.input({width, heads, tokens, 2});
    auto* dt = b.input({heads, tokens, 2});
    auto* a = ggml_neg(b, ggml_abs(b, b.weight({rates, heads})));
    auto* both = b.input({size, 2 * groups, tokens, 2});
    const auto part = [&](Size first) {
        return ggml_view_4d(b, both, size, groups, tokens, 2, both->nb[1], both->nb[2], both->nb[3],
                            static_cast<std::size_t>(first) * both->nb[1]);
    };
    return ggml_ssm_scan(b, states, x, dt, a, part(0), part(groups), b.ids({2}, 3));
}

/// Operands of the RWKV family: three heads of two sequences.
struct Wkv {
    static constexpr Size size = 32;  // ggml's WKV7 needs whole vectors.

    Wkv(GraphBuilder& b, Size n) : state(b.state({size * size * 3, 2})) {
        for (ggml_tensor*& each : series) {
            each = ggml_scale(b, b.input({size, 3, 2 * (n + 1)}), 0.4F);
        }
    }

    ggml_tensor* state;
    std::array<ggml_tensor*, 6> series{};
};

}  // namespace

std::vector<Case> recurrent_cases() {
    return {
        {"SSM_CONV", "plain",
         [](GraphBuilder& b, Size n) {
             auto* x = b.input({n + 3, 11, 2});
             return ggml_ssm_conv(b, x, b.weight({4, 11}));
         }},
        {"SSM_CONV", "one_tap",
         [](GraphBuilder& b, Size n) {
             auto* x = b.input({n, 5});
             return ggml_ssm_conv(b, x, b.weight({1, 5}));
         }},
        {"GATED_DELTA_NET", "gate_for_each_head",
         [](GraphBuilder& b, Size n) { return delta_net(b, n, 1, 1); }},
        {"GATED_DELTA_NET", "gate_for_each_channel_snapshots",
         [](GraphBuilder& b, Size n) { return delta_net(b, n, 13, 3); }},
        {"GATED_DELTA_NET", "any_sequences",
         [](GraphBuilder& b, Size n) { return delta_net(b, 2, 1, 1, n); }},
        {"SSM_SCAN", "rate_for_each_channel",
         [](GraphBuilder& b, Size n) { return ssm_scan(b, n, 1, 1, 11); }},
        {"SSM_SCAN", "rate_for_each_head_groups",
         [](GraphBuilder& b, Size n) { return ssm_scan(b, n, 45, 2, 1); }},
        {"RWKV_WKV6", "plain",
         [](GraphBuilder& b, Size n) {
             const auto [state, x] = Wkv(b, n);
             return ggml_rwkv_wkv6(b, x[0], x[1], x[2], b.weight({Wkv::size, 3}), x[3], state);
         }},
        {"RWKV_WKV7", "plain",
         [](GraphBuilder& b, Size n) {
             const auto [state, x] = Wkv(b, n);
             return ggml_rwkv_wkv7(b, x[0], x[1], x[2], x[3], x[4], x[5], state);
         }},
        {"GATED_LINEAR_ATTN", "plain",
         [](GraphBuilder& b, Size n) {
             const auto [state, x] = Wkv(b, n);
             return ggml_gated_linear_attn(b, x[0], x[1], x[2], x[3], state, 0.3F);
         }},
    };
}

}  // namespace ggml_openvino::lower
