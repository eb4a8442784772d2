// Cases for the ops on diagonals and triangles.

#include <cmath>

#include "unit/lower/cases.h"

namespace ggml_openvino::lower {
namespace {

using rig::GraphBuilder;
using Size = std::int64_t;

/// Well conditioned, with numbers above the diagonal that must be ignored.
ggml_tensor* solve(GraphBuilder& b, Size rows, Size columns, Size matrices) {
    auto* diagonal = ggml_diag(b, ggml_scale_bias(b, b.input({rows, 1, matrices, 2}), 1, 4));
    auto* a = ggml_add(b, diagonal, b.input({rows, rows, matrices, 2}));
    return ggml_solve_tri(b, a, b.input({columns, rows, matrices, 2}), true, true, false);
}

}  // namespace

std::vector<Case> matrix_cases() {
    std::vector<Case> all{
        {"DIAG", "plain", [](GraphBuilder& b, Size n) { return ggml_diag(b, b.input({n, 1, 3, 2})); }},
        {"DIAG_MASK_INF", "plain",
         [](GraphBuilder& b, Size n) { return ggml_diag_mask_inf(b, b.input({n + 2, n, 3}), 2); }},
        {"SOLVE_TRI", "more_matrices", [](GraphBuilder& b, Size n) { return solve(b, 11, 5, n); }},
        {"SOLVE_TRI", "more_columns", [](GraphBuilder& b, Size n) { return solve(b, 16, n, 3); }},
        {"FILL", "plain", [](GraphBuilder& b, Size n) { return ggml_fill(b, b.input({7, n}), 0.3F); }},
        {"FILL", "minus_infinity_in_place",
         [](GraphBuilder& b, Size n) {
             return ggml_fill_inplace(b, ggml_neg(b, b.input({7, n})), -INFINITY);
         }},
        {"FILL", "part_of_state",
         [](GraphBuilder& b, Size n) {
             return ggml_fill_inplace(b, ggml_view_1d(b, b.state({40}), n, 12), 2);
         }},
        {"ARANGE", "plain", [](GraphBuilder& b, Size) { return ggml_arange(b, -1.5F, 7, 0.7F); }},
        {"TIMESTEP_EMBEDDING", "even",
         [](GraphBuilder& b, Size n) { return ggml_timestep_embedding(b, b.input({n}), 16, 100); }},
        {"TIMESTEP_EMBEDDING", "odd",
         [](GraphBuilder& b, Size n) { return ggml_timestep_embedding(b, b.input({n}), 7, 10000); }},
    };
    for (const ggml_tri_type part :
         {GGML_TRI_TYPE_UPPER_DIAG, GGML_TRI_TYPE_UPPER, GGML_TRI_TYPE_LOWER_DIAG, GGML_TRI_TYPE_LOWER}) {
        all.push_back({"TRI", std::to_string(part),
                       [=](GraphBuilder& b, Size n) { return ggml_tri(b, b.input({n, n, 3}), part); }});
    }
    return all;
}

}  // namespace ggml_openvino::lower
