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

/// As in llama.cpp: two sequences start from these of four cells, and end in cells 1 and 2. In between, the
/// state of another moves from cell 0 to cell `other`.
ggml_tensor* delta_net_in_cache(GraphBuilder& b, Size n, const std::vector<float>& cells, Size other,
                                Size gap = 0) {
    constexpr Size size = 16;
    constexpr Size row = size * size * 3;
    auto* cache = b.state({row + gap, 4});
    const auto rows = [&](Size first, Size count) {
        return ggml_view_2d(b, cache, row, count, cache->nb[1],
                            static_cast<std::size_t>(first) * cache->nb[1]);
    };
    auto* start = b.run(ggml_get_rows(b, rows(0, 4), b.given_ids({2}, cells)));
    b.run(ggml_cpy(b, ggml_get_rows(b, rows(0, 4), b.given_ids({1}, {0})), rows(other, 1)));
    std::array<ggml_tensor*, 5> x{};
    for (std::size_t i = 0; i < x.size(); ++i) {
        x[i] = ggml_scale(b, b.input({i < 3 ? size : 1, 3, n + 1, 2}), 0.4F);
    }
    auto* both = ggml_gated_delta_net(b, x[0], x[1], x[2], x[3], x[4], ggml_reshape_3d(b, start, row, 1, 2));
    const Size outputs = ggml_nelements(x[2]);
    b.output(ggml_neg(b, ggml_view_1d(b, both, outputs, 0)));
    return ggml_cpy(b, ggml_view_1d(b, both, 2 * row, static_cast<std::size_t>(outputs) * sizeof(float)),
                    rows(1, 2));
}

/// Two sequences, which start from two of three states. Like llama.cpp's, B and C are parts of one tensor.
ggml_tensor* ssm_scan(GraphBuilder& b, Size n, Size width, Size groups, Size rates, Size size = 11) {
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

/// As in llama.cpp: two sequences start from these of five cells, and end in cells 1 and 2. After the scan,
/// so many idle states move from cell 1 to cell 3.
ggml_tensor* ssm_scan_in_cache(GraphBuilder& b, Size n, const std::vector<float>& cells, Size idle) {
    constexpr Size row = 16 * 16 * 3;
    const Size tokens = 1 + 12 * n;
    auto* cache = b.state({row, 5});
    const auto rows = [&](Size first, Size count) {
        return ggml_view_2d(b, cache, row, count, cache->nb[1],
                            static_cast<std::size_t>(first) * cache->nb[1]);
    };
    auto* x = b.input({16, 3, tokens, 2});
    auto* dt = b.input({3, tokens, 2});
    auto* a = ggml_neg(b, ggml_abs(b, b.weight({1, 3})));
    auto* keys = b.input({16, 1, tokens, 2});
    auto* both = b.run(ggml_ssm_scan(b, ggml_reshape_4d(b, cache, 16, 16, 3, 5), x, dt, a, keys,
                                     ggml_sqr(b, keys), b.given_ids({2}, cells)));
    b.run(
        ggml_cpy(b, ggml_get_rows(b, cache, ggml_view_1d(b, b.given_ids({1}, {1}), idle, 0)), rows(3, idle)));
    b.output(ggml_neg(b, ggml_view_1d(b, both, ggml_nelements(x), 0)));
    return ggml_cpy(b, ggml_view_1d(b, both, 2 * row, ggml_nbytes(x)), rows(1, 2));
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

/// Two sequences start from these of four cells, and end in cells 1 and 2.
ggml_tensor* wkv_in_cache(GraphBuilder& b, Size n, const std::vector<float>& cells, int version) {
    const auto [like, x] = Wkv(b, n);
    auto* cache = b.state({like->ne[0], 4});
    auto* start = ggml_get_rows(b, cache, b.given_ids({2}, cells));
    auto* both = version == 6 ? ggml_rwkv_wkv6(b, x[0], x[1], x[2], b.weight({Wkv::size, 3}), x[3], start)
                              : ggml_rwkv_wkv7(b, x[0], x[1], x[2], x[3], x[4], x[5], start);
    b.output(ggml_neg(b, ggml_view_1d(b, both, ggml_nelements(x[0]), 0)));
    return ggml_cpy(b, ggml_view_1d(b, both, ggml_nelements(like), ggml_nbytes(x[0])),
                    ggml_view_1d(b, cache, ggml_nelements(like), cache->nb[1]));
}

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
        {"SSM_CONV", "several_tiles_after_state",
         [](GraphBuilder& b, Size n) {
             auto* past = b.state({3, 301, 2});
             auto* x = ggml_concat(b, past, ggml_transpose(b, b.input({301, 15 * n, 2})), 0);
             return ggml_ssm_conv(b, x, b.weight({4, 301}));
         }},
        {"GATED_DELTA_NET", "gate_for_each_head",
         [](GraphBuilder& b, Size n) { return delta_net(b, n, 1, 1); }},
        {"GATED_DELTA_NET", "gate_for_each_channel_snapshots",
         [](GraphBuilder& b, Size n) { return delta_net(b, n, 13, 3); }},
        {"GATED_DELTA_NET", "any_sequences",
         [](GraphBuilder& b, Size n) { return delta_net(b, 2, 1, 1, n); }},
        {"CPY", "from_a_delta_net_cells_stay",
         [](GraphBuilder& b, Size n) { return delta_net_in_cache(b, n, {1, 2}, 3); }},
        {"CPY", "from_a_delta_net_cells_swap",
         [](GraphBuilder& b, Size n) { return delta_net_in_cache(b, n, {2, 1}, 3); }},
        {"CPY", "from_a_delta_net_a_cell_is_left_to_another",
         [](GraphBuilder& b, Size n) { return delta_net_in_cache(b, n, {1, 3}, 3); }},
        {"CPY", "from_a_delta_net_a_cell_is_overwritten_meanwhile",
         [](GraphBuilder& b, Size n) { return delta_net_in_cache(b, n, {1, 2}, 2); }},
        {"CPY", "from_a_delta_net_cells_with_gaps",
         [](GraphBuilder& b, Size n) { return delta_net_in_cache(b, n, {1, 2}, 3, 8); }},
        {"CPY", "from_mamba_cells_stay",
         [](GraphBuilder& b, Size n) { return ssm_scan_in_cache(b, n, {1, 2}, 0); }},
        {"CPY", "from_mamba_cells_swap",
         [](GraphBuilder& b, Size n) { return ssm_scan_in_cache(b, n, {2, 1}, 0); }},
        {"CPY", "from_mamba_an_idle_state_moves",
         [](GraphBuilder& b, Size n) { return ssm_scan_in_cache(b, n, {1, 2}, 1); }},
        {"CPY", "from_rwkv6_cells_stay",
         [](GraphBuilder& b, Size n) { return wkv_in_cache(b, n, {1, 2}, 6); }},
        {"CPY", "from_rwkv7_cells_stay",
         [](GraphBuilder& b, Size n) { return wkv_in_cache(b, n, {1, 2}, 7); }},
        {"CPY", "from_rwkv7_cells_swap",
         [](GraphBuilder& b, Size n) { return wkv_in_cache(b, n, {2, 1}, 7); }},
        {"SSM_SCAN", "rate_for_each_channel",
         [](GraphBuilder& b, Size n) { return ssm_scan(b, n, 1, 1, 11); }},
        {"SSM_SCAN", "rate_for_each_head_groups",
         [](GraphBuilder& b, Size n) { return ssm_scan(b, n, 45, 2, 1); }},
        {"SSM_SCAN", "rate_for_each_channel_whole_vectors",
         [](GraphBuilder& b, Size n) { return ssm_scan(b, n, 1, 1, 16, 16); }},
        {"SSM_SCAN", "rate_for_each_head_whole_vectors",
         [](GraphBuilder& b, Size n) { return ssm_scan(b, n, 45, 2, 1, 48); }},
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
