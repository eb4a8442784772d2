// Cases for the ops of a transformer's layer, such as matmuls, attention and RoPE.

#include <array>

#include "unit/lower/cases.h"

namespace ggml_openvino::lower {
namespace {

using rig::GraphBuilder;
using Size = std::int64_t;

/// ggml rounds the other operand to match a tensor of this type.
double rounding_for(ggml_type type) {
    switch (type) {
        case GGML_TYPE_F32:
            return rig::rounding;
        case GGML_TYPE_F16:
            return f16_rounding;
        case GGML_TYPE_BF16:
            return bf16_rounding;
        default:
            return int8_rounding;
    }
}

void add_matmuls(std::vector<Case>& all) {
    for (const ggml_type type : weight_types) {
        all.push_back({"MUL_MAT", ggml_type_name(type),
                       [=](GraphBuilder& b, Size n) {
                           auto* weights = b.weight({512, 37}, type);
                           return ggml_mul_mat(b, weights, b.input({512, n * n}));
                       },
                       rounding_for(type)});
        all.push_back({"MUL_MAT_ID", ggml_type_name(type),
                       [=](GraphBuilder& b, Size n) {
                           auto* experts = b.weight({256, 19, 5}, type);
                           auto* x = b.input({256, 1, n});
                           auto* ids = b.ids({5, n}, 5);
                           return ggml_mul_mat_id(b, experts, x, ggml_view_2d(b, ids, 3, n, ids->nb[1], 0));
                       },
                       rounding_for(type)});
    }
    all.insert(all.end(), {
                              {"MUL_MAT", "broadcast_views",
                               [](GraphBuilder& b, Size n) {
                                   auto* x = b.input({7, 5, 1, 2});
                                   return ggml_mul_mat(b, x, strided_view(b, n));
                               }},
                              {"MUL_MAT", "f16_input",
                               [](GraphBuilder& b, Size n) {
                                   auto* x = b.weight({33, 5}, GGML_TYPE_F16);
                                   return ggml_mul_mat(b, x, b.input({33, n}, GGML_TYPE_F16));
                               }},
                              {"MUL_MAT", "siblings",
                               [](GraphBuilder& b, Size n) {
                                   auto* x = b.input({64, n});
                                   b.output(ggml_mul_mat(b, b.weight({64, 9}, GGML_TYPE_Q4_0), x));
                                   b.output(ggml_mul_mat(b, b.weight({64, 3}), x));
                                   return ggml_mul_mat(b, b.weight({64, 20}, GGML_TYPE_Q8_0), x);
                               },
                               int8_rounding},
                              {"MUL_MAT", "input_changes_between_siblings",
                               [](GraphBuilder& b, Size n) {
                                   auto* x = ggml_neg(b, b.input({16, n}));
                                   b.output(ggml_mul_mat(b, b.weight({16, 9}), x));
                                   b.run(ggml_sqr_inplace(b, x));
                                   return ggml_mul_mat(b, b.weight({16, 9}), x);
                               }},
                              {"MUL_MAT_ID", "an_input_for_each_expert",
                               [](GraphBuilder& b, Size n) {
                                   auto* experts = b.weight({17, 9, 4});
                                   auto* x = b.input({17, 2, n});
                                   return ggml_mul_mat_id(b, experts, x, b.ids({2, n}, 4));
                               }},
                          });
}

struct AttentionShape {
    ggml_type cache = GGML_TYPE_F32;
    Size key_size = 64;
    Size value_size = 64;
    Size sequences = 1;
    bool masked = true;
    bool sinks = false;
    float max_bias = 0;
    float softcap = 0;
};

/// As llama.cpp has it: new rows go into a cache, of which a view is attended with no edge in between.
ggml_tensor* attention(GraphBuilder& b, Size n, const AttentionShape& s) {
    constexpr Size kv_heads = 2;
    constexpr Size cells = 96;
    const Size length = 7 * n + 20;
    auto* slots = b.ids({n}, length, GGML_TYPE_I64);
    const auto cached = [&](Size size) {
        auto* cache = b.state({size * kv_heads, cells, s.sequences}, s.cache);
        b.run(ggml_set_rows(b, cache, b.input({size * kv_heads, n, s.sequences}), slots));
        return ggml_view_4d(b, cache, size, length, kv_heads, s.sequences, cache->nb[1],
                            ggml_row_size(s.cache, size), cache->nb[2], 0);
    };
    auto* k = cached(s.key_size);
    auto* v = cached(s.value_size);
    auto* q = ggml_permute(b, b.input({s.key_size, 3 * kv_heads, n, s.sequences}), 0, 2, 1, 3);
    auto* mask = s.masked ? b.mask({length, n, 1, s.sequences}) : nullptr;
    auto* result = ggml_flash_attn_ext(b, q, k, v, mask, 0.3F, s.max_bias, s.softcap);
    ggml_flash_attn_ext_add_sinks(result, s.sinks ? b.weight({3 * kv_heads}) : nullptr);
    return result;
}

void add_attention(std::vector<Case>& all) {
    const auto add = [&](const std::string& variant, AttentionShape shape, double tolerance = rig::rounding) {
        all.push_back({"FLASH_ATTN_EXT", variant,
                       [=](GraphBuilder& b, Size n) { return attention(b, n, shape); }, tolerance});
    };
    add("f32", {});
    add("f16", {.cache = GGML_TYPE_F16}, 10 * f16_rounding);  // ggml also sums the values in f16.
    add("bf16", {.cache = GGML_TYPE_BF16}, bf16_rounding);
    add("q8_0", {.cache = GGML_TYPE_Q8_0}, int8_rounding);
    add("q4_0", {.cache = GGML_TYPE_Q4_0}, int8_rounding);
    add("odd_unequal_heads", {.key_size = 37, .value_size = 21, .sequences = 2});
    add("unmasked", {.masked = false});
    add("sinks_alibi_softcap", {.sinks = true, .max_bias = 8, .softcap = 2});

    all.push_back({"FLASH_ATTN_EXT", "heads_of_72_that_share_nothing", [](GraphBuilder& b, Size n) {
                       auto* q = b.input({72, 8 * n, 4});
                       auto* k = b.input({72, 113, 4});
                       auto* v = b.input({72, 113, 4});
                       return ggml_flash_attn_ext(b, q, k, v, b.mask({113, 8 * n}), 0.1F, 0, 0);
                   }});

    all.insert(
        all.end(),
        {
            {"SOFT_MAX", "plain", [](GraphBuilder& b, Size n) { return ggml_soft_max(b, b.input({19, n})); }},
            {"SOFT_MAX", "masked",
             [](GraphBuilder& b, Size n) {
                 auto* x = b.input({n + 9, n, 3});
                 return ggml_soft_max_ext(b, x, b.mask({n + 9, n}, GGML_TYPE_F32), 0.7F, 0);
             }},
            {"SOFT_MAX", "larger_repeating_mask_alibi",
             [](GraphBuilder& b, Size n) {
                 auto* x = b.input({13, n, 6, 2});
                 return ggml_soft_max_ext(b, x, b.mask({13, 16, 2}), 0.7F, 8);
             }},
            {"SOFT_MAX", "after_matmul",
             [](GraphBuilder& b, Size n) { return ggml_soft_max(b, matmul_result(b, {32, n})); }},
            {"SOFT_MAX", "larger_repeating_mask_after_matmul",
             [](GraphBuilder& b, Size n) {
                 auto* x = matmul_result(b, {13, n, 6, 2});
                 return ggml_soft_max_ext(b, x, b.mask({13, 16, 2}), 0.7F, 0);
             }},
            {"SOFT_MAX", "sinks",
             [](GraphBuilder& b, Size n) {
                 auto* result = ggml_soft_max(b, b.input({13, n, 3, 2}));
                 ggml_soft_max_add_sinks(result, b.weight({3}));
                 return result;
             }},
        });
}

struct RopeShape {
    int mode = GGML_ROPE_TYPE_NORMAL;
    int dims = 24;
    bool factors = false;
    bool yarn = false;
    bool after_matmul = false;
};

ggml_tensor* rope(GraphBuilder& b, Size n, const RopeShape& s) {
    auto* x = s.after_matmul ? matmul_result(b, {24, 3, n}) : columns(b, n, 24);
    auto* factors = s.factors ? ggml_exp(b, b.weight({12})) : nullptr;
    const float scale = s.yarn ? 0.25F : 1;
    const float extrapolation = s.yarn ? 0.8F : 0;
    if ((s.mode & GGML_ROPE_TYPE_MROPE) == 0) {
        return ggml_rope_ext(b, x, b.ids({n}, 60), factors, s.dims, s.mode, 256, 1000, scale, extrapolation,
                             1.1F, 32, 1);
    }
    std::array sections{3, 2, 2, 1};
    return ggml_rope_multi(b, x, b.ids({4 * n}, 60), factors, s.dims, sections.data(), s.mode, 256, 1000,
                           scale, extrapolation, 1.1F, 32, 1);
}

void add_rope(std::vector<Case>& all) {
    const auto add = [&](const std::string& variant, RopeShape shape) {
        all.push_back({"ROPE", variant, [=](GraphBuilder& b, Size n) { return rope(b, n, shape); }});
        shape.after_matmul = true;
        all.push_back(
            {"ROPE", variant + "_after_matmul", [=](GraphBuilder& b, Size n) { return rope(b, n, shape); }});
    };
    add("adjacent", {});
    add("adjacent_partial_factors", {.dims = 16, .factors = true});
    add("neox_yarn", {.mode = GGML_ROPE_TYPE_NEOX, .yarn = true});
    add("neox_partial", {.mode = GGML_ROPE_TYPE_NEOX, .dims = 10});
    add("sections", {.mode = GGML_ROPE_TYPE_MROPE, .dims = 20});
    add("interleaved_sections", {.mode = GGML_ROPE_TYPE_IMROPE, .dims = 20, .yarn = true});
    add("vision", {.mode = GGML_ROPE_TYPE_VISION, .dims = 12});
    all.push_back({"ROPE_BACK", "after_matmul", [](GraphBuilder& b, Size n) {
                       auto* x = matmul_result(b, {24, 3, n});
                       return ggml_rope_ext_back(b, x, b.ids({n}, 60), nullptr, 16, GGML_ROPE_TYPE_NEOX, 256,
                                                 1000, 1, 0, 1, 32, 1);
                   }});
    all.push_back({"ROPE_BACK", "partial", [](GraphBuilder& b, Size n) {
                       auto* x = columns(b, n, 24);
                       return ggml_rope_ext_back(b, x, b.ids({n}, 60), nullptr, 16, GGML_ROPE_TYPE_NEOX, 256,
                                                 1000, 1, 0, 1, 32, 1);
                   }});
    all.push_back({"ROPE", "shifts_a_cache",
                   [](GraphBuilder& b, Size n) {
                       auto* cache = b.state({32, 12}, GGML_TYPE_F16);
                       auto* keys = ggml_view_3d(b, cache, 16, 2, n, 32, cache->nb[1], 0);
                       return ggml_rope_inplace(b, keys, b.ids({n}, 60), 16, GGML_ROPE_TYPE_NEOX);
                   },
                   f16_rounding});
}

}  // namespace

std::vector<Case> layer_cases() {
    std::vector<Case> all;
    add_matmuls(all);
    add_attention(all);
    add_rope(all);
    return all;
}

}  // namespace ggml_openvino::lower
