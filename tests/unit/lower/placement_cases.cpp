// Cases for the ops that insert, pad and roll.

#include "unit/lower/cases.h"

namespace ggml_openvino::lower {
namespace {

using rig::GraphBuilder;
using Size = std::int64_t;

using Insert = decltype(&ggml_set);

/// Into every other row, from the second element on.
ggml_tensor* insert(GraphBuilder& b, Insert apply, ggml_tensor* into, Size n) {
    return apply(b, into, b.input({4, n, 2}), 2 * into->nb[1], into->nb[2], into->nb[3], into->nb[0]);
}

}  // namespace

std::vector<Case> placement_cases() {
    return {
        {"SET", "copy", [](GraphBuilder& b, Size n) { return insert(b, ggml_set, b.input({7, 20, 2}), n); }},
        {"SET", "in_state",
         [](GraphBuilder& b, Size n) { return insert(b, ggml_set_inplace, b.state({7, 20, 2}), n); }},
        {"SET", "integers",
         [](GraphBuilder& b, Size n) {
             auto* into = b.ids({20}, 50);
             return ggml_set_1d(b, into, b.ids({n}, 50), 12);
         }},
        {"ACC", "copy", [](GraphBuilder& b, Size n) { return insert(b, ggml_acc, b.input({7, 20, 2}), n); }},
        {"ACC", "in_place",
         [](GraphBuilder& b, Size n) {
             return insert(b, ggml_acc_inplace, ggml_neg(b, b.input({7, 20, 2})), n);
         }},
        {"PAD", "every_side",
         [](GraphBuilder& b, Size n) {
             return ggml_pad_ext(b, b.input({5, n, 3, 2}), 1, 2, 3, 0, 0, 1, 2, 1);
         }},
        {"PAD", "view", [](GraphBuilder& b, Size n) { return ggml_pad(b, strided_view(b, n), 2, 1, 0, 0); }},
        {"PAD", "circular",
         [](GraphBuilder& b, Size n) {
             return ggml_pad_ext_circular(b, b.input({5, 4, n, 2}), 3, 2, 0, 4, 0, 0, 1, 0);
         }},
        {"PAD_REFLECT_1D", "plain",
         [](GraphBuilder& b, Size n) { return ggml_pad_reflect_1d(b, b.input({n + 4, 3, n}), 3, 2); }},
        {"ROLL", "plain",
         [](GraphBuilder& b, Size n) { return ggml_roll(b, b.input({n + 4, 3, n + 1, 2}), 3, -2, 0, 1); }},
    };
}

}  // namespace ggml_openvino::lower
