#pragma once

// A case is a small graph around one op. Each runs on every target, against ggml's CPU backend.

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <iterator>
#include <ostream>
#include <string>
#include <vector>

#include "rig/built_graph.h"

namespace ggml_openvino::lower {

/// A small graph around one op. `n` is a size that changes from run to run, like a count of tokens.
struct Case {
    std::string op;
    std::string variant;
    std::function<ggml_tensor*(rig::GraphBuilder&, std::int64_t n)> build;
    double tolerance = rig::rounding;
};

// Where the two sides round at different points, these bound the relative squared error that it causes.
inline constexpr double f16_rounding = 1e-6;   ///< 11 bits.
inline constexpr double bf16_rounding = 2e-5;  ///< 8 bits.
inline constexpr double int8_rounding = 1e-4;  ///< Activations in blocks of 8-bit integers.

inline constexpr std::array weight_types{GGML_TYPE_F32,  GGML_TYPE_F16,  GGML_TYPE_BF16,
                                         GGML_TYPE_Q8_0, GGML_TYPE_Q4_0, GGML_TYPE_Q5_0,
                                         GGML_TYPE_Q4_K, GGML_TYPE_Q5_K, GGML_TYPE_Q6_K};

/// The ggml that these tests link lacks them. Their cases are in e2e/test_newer_ops.py.
inline constexpr std::array ops_of_newer_hosts{"COL2IM_1D",   "DSV4_HC_COMB",      "DSV4_HC_POST",
                                               "DSV4_HC_PRE", "LIGHTNING_INDEXER", "SWIGLU_CLAMP",
                                               "TOP_K_MASK"};

/// GoogleTest would otherwise print the bytes of a case.
inline void PrintTo(const Case& example, std::ostream* out) {
    *out << example.op << ' ' << example.variant;
}

std::vector<Case> elementwise_cases();
std::vector<Case> image_cases();
std::vector<Case> layer_cases();
std::vector<Case> matrix_cases();
std::vector<Case> movement_cases();
std::vector<Case> placement_cases();
std::vector<Case> recurrent_cases();
std::vector<Case> reduction_cases();

inline std::vector<Case> all_cases() {
    std::vector<Case> all;
    for (const auto group : {elementwise_cases, image_cases, layer_cases, matrix_cases, movement_cases,
                             placement_cases, recurrent_cases, reduction_cases}) {
        std::ranges::move(group(), std::back_inserter(all));
    }
    return all;
}

/// The result of a matmul, whose extension op the next op may join.
inline ggml_tensor* matmul_result(rig::GraphBuilder& b, rig::Shape shape) {
    ggml_tensor* weights = b.weight({5, shape[0]});
    shape[0] = 5;
    return ggml_mul_mat(b, weights, b.input(shape));
}

/// Part of each row and some of the rows of a larger tensor, with its outer axes swapped: [7, 3, n, 2].
inline ggml_tensor* strided_view(rig::GraphBuilder& b, std::int64_t n, ggml_type type = GGML_TYPE_F32) {
    ggml_tensor* x = b.input({11, n + 2, 3, 2}, type);
    return ggml_permute(
        b, ggml_view_4d(b, x, 7, n, 3, 2, x->nb[1], x->nb[2], x->nb[3], x->nb[1] + 2 * x->nb[0]), 0, 2, 1, 3);
}

/// The same with its axes in order, for ops that ggml's CPU backend runs on evenly spaced rows only.
inline ggml_tensor* columns(rig::GraphBuilder& b, std::int64_t n, std::int64_t width = 7) {
    ggml_tensor* x = b.input({width + 4, 3, n});
    return ggml_view_3d(b, x, width, 3, n, x->nb[1], x->nb[2], 2 * x->nb[0]);
}

}  // namespace ggml_openvino::lower
