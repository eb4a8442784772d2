// Cases for norms, sums and sorts.

#include "unit/lower/cases.h"

namespace ggml_openvino::lower {
namespace {

using rig::GraphBuilder;
using Size = std::int64_t;

void add_row_op(std::vector<Case>& all, const char* op,
                const std::function<ggml_tensor*(GraphBuilder&, ggml_tensor*)>& apply) {
    all.push_back({op, "plain", [=](GraphBuilder& b, Size n) { return apply(b, b.input({67, n})); }});
    all.push_back({op, "view", [=](GraphBuilder& b, Size n) { return apply(b, strided_view(b, n)); }});
    all.push_back(
        {op, "joins_matmul", [=](GraphBuilder& b, Size n) { return apply(b, matmul_result(b, {67, n})); }});
}

}  // namespace

std::vector<Case> reduction_cases() {
    std::vector<Case> all{
        {"ARGSORT", "ascending",
         [](GraphBuilder& b, Size n) { return ggml_argsort(b, b.input({19, n}), GGML_SORT_ORDER_ASC); }},
        {"ARGSORT", "descending",
         [](GraphBuilder& b, Size n) { return ggml_argsort(b, columns(b, n), GGML_SORT_ORDER_DESC); }},
        {"ARGSORT", "longer_rows",
         [](GraphBuilder& b, Size n) {
             return ggml_argsort(b, b.input({n * 30 + 1, 2}), GGML_SORT_ORDER_DESC);
         }},
        {"ARGSORT", "ascending_after_matmul",
         [](GraphBuilder& b, Size n) {
             return ggml_argsort(b, matmul_result(b, {19, n}), GGML_SORT_ORDER_ASC);
         }},
        {"ARGSORT", "descending_after_matmul",
         [](GraphBuilder& b, Size n) {
             return ggml_argsort(b, matmul_result(b, {19, 2, n}), GGML_SORT_ORDER_DESC);
         }},
        {"ARGMAX", "plain", [](GraphBuilder& b, Size n) { return ggml_argmax(b, b.input({67, n})); }},
        {"ARGMAX", "ties",
         [](GraphBuilder& b, Size n) { return ggml_argmax(b, ggml_step(b, b.input({n + 8, 5}))); }},
        {"TOP_K", "any_order",
         [](GraphBuilder& b, Size n) {
             // The order is free, so of the three only their sum of squares is compared.
             auto* x = b.input({n + 19, 2, n});
             b.output(ggml_sum_rows(b, ggml_sqr(b, ggml_cast(b, ggml_top_k(b, x, 3), GGML_TYPE_F32))));
             return ggml_top_k(b, x, 1);
         }},
        {"GROUP_NORM", "even",
         [](GraphBuilder& b, Size n) { return ggml_group_norm(b, b.input({n, 3, 8, 2}), 4, 1e-2F); }},
        {"GROUP_NORM", "short_last_group",
         [](GraphBuilder& b, Size n) { return ggml_group_norm(b, b.input({5, 3, 11, n}), 3, 1e-2F); }},
        {"SUM", "plain",
         [](GraphBuilder& b, Size n) { return ggml_sum(b, ggml_abs(b, b.input({7, n, 3, 2}))); }},
        {"CUMSUM", "plain", [](GraphBuilder& b, Size n) { return ggml_cumsum(b, b.input({n * 30, 3, 2})); }},
        {"CUMSUM", "view", [](GraphBuilder& b, Size n) { return ggml_cumsum(b, strided_view(b, n)); }},
    };
    add_row_op(all, "RMS_NORM", [](GraphBuilder& b, ggml_tensor* x) { return ggml_rms_norm(b, x, 1e-2F); });
    add_row_op(all, "L2_NORM", [](GraphBuilder& b, ggml_tensor* x) { return ggml_l2_norm(b, x, 1.4F); });
    add_row_op(all, "NORM", [](GraphBuilder& b, ggml_tensor* x) { return ggml_norm(b, x, 1e-2F); });
    add_row_op(all, "SUM_ROWS", [](GraphBuilder& b, ggml_tensor* x) { return ggml_sum_rows(b, x); });
    add_row_op(all, "MEAN", [](GraphBuilder& b, ggml_tensor* x) { return ggml_mean(b, x); });
    return all;
}

}  // namespace ggml_openvino::lower
