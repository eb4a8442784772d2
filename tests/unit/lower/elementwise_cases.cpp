// Cases for arithmetic and activations, alone and as a matmul's epilogue.

#include <cmath>
#include <utility>

#include "unit/lower/cases.h"

namespace ggml_openvino::lower {
namespace {

using rig::GraphBuilder;
using Size = std::int64_t;
using Unary = ggml_tensor* (*)(ggml_context*, ggml_tensor*);
using Binary = ggml_tensor* (*)(ggml_context*, ggml_tensor*, ggml_tensor*);

void add_binary(std::vector<Case>& all, const char* op, Binary apply, Binary apply_in_place) {
    all.insert(all.end(), {
                              {op, "plain",
                               [=](GraphBuilder& b, Size n) {
                                   auto* x = b.input({33, n});
                                   return apply(b, x, b.input({33, n}));
                               }},
                              {op, "broadcast",
                               [=](GraphBuilder& b, Size n) {
                                   auto* x = b.input({33, 3, n});
                                   return apply(b, x, b.weight({33}));
                               }},
                              {op, "repeated",
                               [=](GraphBuilder& b, Size n) {
                                   auto* x = b.input({6, 4, n, 2});
                                   return apply(b, x, b.input({3, 2, 1, 2}));
                               }},
                              {op, "views",
                               [=](GraphBuilder& b, Size n) {
                                   auto* x = strided_view(b, n);
                                   return apply(b, x, strided_view(b, n));
                               }},
                              {op, "in_state",
                               [=](GraphBuilder& b, Size n) {
                                   auto* x = b.state({5, 12});
                                   return apply_in_place(b, ggml_view_2d(b, x, 3, n, x->nb[1], 4),
                                                         b.input({3}));
                               }},
                              {op, "f16",
                               [=](GraphBuilder& b, Size n) {
                                   auto* x = b.input({9, n}, GGML_TYPE_F16);
                                   return apply(b, x, b.input({9}, GGML_TYPE_F16));
                               },
                               f16_rounding},
                          });
}

/// `prepare` moves the input into the function's domain.
void add_unary(std::vector<Case>& all, const char* op, Unary apply, double tolerance = rig::rounding,
               Unary prepare = nullptr) {
    const auto spread = [=](GraphBuilder& b, ggml_tensor* x) {
        return prepare != nullptr ? prepare(b, x) : ggml_scale(b, x, 6);
    };
    all.push_back({op, "plain",
                   [=](GraphBuilder& b, Size n) { return apply(b, spread(b, b.input({37, n}))); },
                   tolerance});
    all.push_back({op, "view",
                   [=](GraphBuilder& b, Size n) {
                       auto* x = spread(b, b.input({11, n}));
                       return apply(b, ggml_view_2d(b, x, 7, n, x->nb[1], n > 0 ? 8 : 0));
                   },
                   tolerance});
}

void add_gated(std::vector<Case>& all, const char* op, ggml_glu_op glu, double tolerance = rig::rounding) {
    all.insert(
        all.end(),
        {
            {op, "split",
             [=](GraphBuilder& b, Size n) {
                 auto* x = columns(b, n);
                 return ggml_glu_split(b, x, b.input({7, 3, n}), glu);
             },
             tolerance},
            {op, "halves", [=](GraphBuilder& b, Size n) { return ggml_glu(b, b.input({14, n}), glu, false); },
             tolerance},
            {op, "swapped",
             [=](GraphBuilder& b, Size n) { return ggml_glu(b, columns(b, n, 10), glu, true); }, tolerance},
        });
}

/// These run as the epilogue of a matmul.
void add_epilogues(std::vector<Case>& all) {
    for (const auto& [op, function] : {std::pair<const char*, Binary>{"ADD", ggml_add},
                                       {"SUB", ggml_sub},
                                       {"MUL", ggml_mul},
                                       {"DIV", ggml_div}}) {
        const Binary apply = function;
        all.insert(all.end(), {
                                  {op, "after_matmul",
                                   [=](GraphBuilder& b, Size n) {
                                       auto* x = matmul_result(b, {33, n});
                                       return apply(b, x, b.input({33, n}));
                                   }},
                                  {op, "after_matmul_by_row",
                                   [=](GraphBuilder& b, Size n) {
                                       auto* x = matmul_result(b, {33, 2, n});
                                       return apply(b, x, b.input({1, 2, n}));
                                   }},
                                  {op, "after_matmul_repeated_f16",
                                   [=](GraphBuilder& b, Size n) {
                                       auto* x = b.input({6, 4, n}, GGML_TYPE_F16);
                                       return apply(b, x, matmul_result(b, {3, 2}));
                                   },
                                   f16_rounding},
                                  {op, "after_matmul_views",
                                   [=](GraphBuilder& b, Size n) {
                                       auto* x = matmul_result(b, {9, 9, n});
                                       return apply(b, x, ggml_transpose(b, ggml_sigmoid(b, x)));
                                   }},
                              });
    }
    all.insert(all.end(), {
                              {"ADD", "after_matmul_in_state",
                               [](GraphBuilder& b, Size n) {
                                   auto* x = b.state({7, 12});
                                   return ggml_add_inplace(b, ggml_view_2d(b, x, 7, n, x->nb[1], 0),
                                                           matmul_result(b, {7, n}));
                               }},
                              {"ADD1", "after_matmul",
                               [](GraphBuilder& b, Size n) {
                                   auto* x = matmul_result(b, {9, n});
                                   auto* sum = ggml_add(b, x, b.input({1}));
                                   sum->op = GGML_OP_ADD1;
                                   return sum;
                               }},
                              {"RMS_NORM", "after_matmul",
                               [](GraphBuilder& b, Size n) {
                                   return ggml_rms_norm(b, matmul_result(b, {67, 300 * n}), 1e-2F);
                               }},
                              {"RMS_NORM", "after_matmul_in_place",
                               [](GraphBuilder& b, Size n) {
                                   return ggml_rms_norm_inplace(b, matmul_result(b, {67, n}), 1e-2F);
                               }},
                              {"SWIGLU", "after_matmul",
                               [](GraphBuilder& b, Size n) {
                                   auto* gate = ggml_scale(b, b.input({37, n}), 150);
                                   return ggml_swiglu_split(b, gate, matmul_result(b, {37, n}));
                               }},
                              {"SWIGLU", "after_matmuls",
                               [](GraphBuilder& b, Size n) {
                                   auto* gate = matmul_result(b, {37, n});
                                   return ggml_swiglu_split(b, gate, matmul_result(b, {37, n}));
                               }},
                          });
}

void add_activation_epilogues(std::vector<Case>& all) {
    const auto add = [&](const char* op, const char* variant, Unary apply, double tolerance = rig::rounding) {
        all.push_back(
            {op, variant,
             [=](GraphBuilder& b, Size n) { return apply(b, ggml_scale(b, matmul_result(b, {38, n}), 9)); },
             tolerance});
    };
    add("SIGMOID", "after_matmul", ggml_sigmoid);
    add("SILU", "after_matmul", ggml_silu);
    add("GELU", "after_matmul", ggml_gelu, f16_rounding);
    add("GELU_QUICK", "after_matmul", ggml_gelu_quick, f16_rounding);
    add("TANH", "after_matmul", ggml_tanh);
    add("TANH", "near_0_after_matmul",
        [](ggml_context* c, ggml_tensor* x) { return ggml_tanh(c, ggml_scale(c, x, 1e-5F)); });
    add("RELU", "after_matmul", ggml_relu);
    add("NEG", "after_matmul", ggml_neg);
    add("SQR", "after_matmul", ggml_sqr);
    add("SQRT", "after_matmul", [](ggml_context* c, ggml_tensor* x) { return ggml_sqrt(c, ggml_sqr(c, x)); });
    add("EXP", "after_matmul",
        [](ggml_context* c, ggml_tensor* x) { return ggml_exp(c, ggml_scale(c, x, 0.1F)); });
    add("REPEAT", "after_matmul",
        [](ggml_context* c, ggml_tensor* x) { return ggml_repeat_4d(c, x, 76, 2 * x->ne[1], 3, 2); });
    add("REPEAT", "column_after_matmul",
        [](ggml_context* c, ggml_tensor* x) { return ggml_repeat(c, ggml_sum_rows(c, x), x); });
    add("SOFTPLUS", "after_matmul", ggml_softplus);
    add("SWIGLU", "halves_after_matmul", ggml_swiglu);
    add("GEGLU", "swapped_after_matmul", ggml_geglu_swapped, f16_rounding);
    add("SWIGLU_OAI", "after_matmul",
        [](ggml_context* c, ggml_tensor* x) { return ggml_swiglu_oai(c, x, ggml_sin(c, x), 1.7F, 0.5F); });
    add("SCALE", "bias_after_matmul",
        [](ggml_context* c, ggml_tensor* x) { return ggml_scale_bias(c, x, 2, 3); });
    add("CLAMP", "after_matmul", [](ggml_context* c, ggml_tensor* x) { return ggml_clamp(c, x, -1, 2); });
}

}  // namespace

std::vector<Case> elementwise_cases() {
    std::vector<Case> all{
        {"ADD", "repeated_along_every_axis",
         [](GraphBuilder& b, Size n) {
             auto* x = b.input({6, 4, 2 * n, 4 * n});
             return ggml_add(b, x, b.input({3, 2, 2, 2}));
         }},
        {"EXP", "near_overflow",
         [](GraphBuilder& b, Size n) {
             return ggml_exp(b, ggml_scale_bias(b, b.input({9, n}), 0.1F, 88.6F));
         }},
        {"ROUND", "halves",
         [](GraphBuilder& b, Size n) {
             return ggml_round(b,
                               ggml_scale_bias(b, ggml_floor(b, ggml_scale(b, b.input({9, n}), 4)), 1, 0.5F));
         }},
        {"ADD1", "plain",
         [](GraphBuilder& b, Size n) {
             auto* x = b.input({9, n});
             auto* sum = ggml_add(b, x, b.input({1}));
             sum->op = GGML_OP_ADD1;  // Its own function is deprecated.
             return sum;
         }},
        {"SCALE", "factor_changes",
         [](GraphBuilder& b, Size n) { return ggml_scale(b, b.input({5, 3}), static_cast<float>(n)); }},
        {"SCALE", "bias",
         [](GraphBuilder& b, Size n) {
             return ggml_scale_bias(b, b.input({5, n}), 2, static_cast<float>(n) - 0.5F);
         }},
        {"SCALE", "clears_state",
         [](GraphBuilder& b, Size n) {
             return ggml_scale_inplace(b, ggml_view_1d(b, b.state({40}), n, 12), 0);
         }},
        {"CLAMP", "plain",
         [](GraphBuilder& b, Size n) { return ggml_clamp(b, ggml_neg(b, b.input({13, n})), -0.3F, 0.6F); }},
        {"CLAMP", "crossed_bounds",
         [](GraphBuilder& b, Size n) { return ggml_clamp(b, b.input({13, n}), 0.5F, -0.5F); }},
        {"CLAMP", "unbounded",
         [](GraphBuilder& b, Size n) { return ggml_clamp(b, b.input({13, n}), 0.1F, INFINITY); }},
        {"ADD_ID", "plain",
         [](GraphBuilder& b, Size n) {
             auto* x = b.input({9, 2, n});
             auto* ids = b.ids({5, n}, 5);
             return ggml_add_id(b, x, b.weight({9, 5}), ggml_view_2d(b, ids, 2, n, ids->nb[1], 0));
         }},
        {"SWIGLU_OAI", "split",
         [](GraphBuilder& b, Size n) {
             auto* x = columns(b, n);
             return ggml_swiglu_oai(b, x, b.input({7, 3, n}), 1.7F, 0.5F);
         }},
    };
    add_epilogues(all);
    add_activation_epilogues(all);
    add_binary(all, "ADD", ggml_add, ggml_add_inplace);
    add_binary(all, "SUB", ggml_sub, ggml_sub_inplace);
    add_binary(all, "MUL", ggml_mul, ggml_mul_inplace);
    add_binary(all, "DIV", ggml_div, ggml_div_inplace);

    add_unary(all, "ABS", ggml_abs);
    add_unary(all, "CEIL", ggml_ceil);
    add_unary(all, "COS", ggml_cos);
    add_unary(all, "ELU", ggml_elu);
    add_unary(all, "EXP", ggml_exp);
    add_unary(all, "EXPM1", ggml_expm1);
    add_unary(all, "FLOOR", ggml_floor);
    add_unary(all, "GELU", ggml_gelu, f16_rounding);  // ggml looks these two up in an f16 table.
    add_unary(all, "GELU_QUICK", ggml_gelu_quick, f16_rounding);
    add_unary(all, "GELU_ERF", ggml_gelu_erf);
    add_unary(all, "HARDSIGMOID", ggml_hardsigmoid);
    add_unary(all, "HARDSWISH", ggml_hardswish);
    add_unary(all, "LOG", ggml_log, rig::rounding, ggml_abs);
    add_unary(all, "NEG", ggml_neg);
    add_unary(all, "RELU", ggml_relu);
    add_unary(all, "ROUND", ggml_round);
    add_unary(all, "SGN", ggml_sgn);
    add_unary(all, "SIGMOID", ggml_sigmoid);
    add_unary(all, "SILU", ggml_silu);
    add_unary(all, "SIN", ggml_sin);
    add_unary(all, "SOFTPLUS", ggml_softplus);
    add_unary(all, "SQR", ggml_sqr);
    add_unary(all, "SQRT", ggml_sqrt, rig::rounding, ggml_abs);
    add_unary(all, "STEP", ggml_step);
    add_unary(all, "TANH", ggml_tanh);
    add_unary(all, "TRUNC", ggml_trunc);
    add_unary(all, "LEAKY_RELU",
              [](ggml_context* c, ggml_tensor* x) { return ggml_leaky_relu(c, x, 0.2F, false); });
    add_unary(all, "XIELU",
              [](ggml_context* c, ggml_tensor* x) { return ggml_xielu(c, x, 0.8F, 0.3F, 0.5F, -0.1F); });

    add_gated(all, "GEGLU", GGML_GLU_OP_GEGLU, f16_rounding);
    add_gated(all, "GEGLU_QUICK", GGML_GLU_OP_GEGLU_QUICK, f16_rounding);
    add_gated(all, "GEGLU_ERF", GGML_GLU_OP_GEGLU_ERF);
    add_gated(all, "REGLU", GGML_GLU_OP_REGLU);
    add_gated(all, "SWIGLU", GGML_GLU_OP_SWIGLU);

    return all;
}

}  // namespace ggml_openvino::lower
