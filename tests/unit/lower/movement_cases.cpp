// Cases for the ops that move elements.

#include "unit/lower/cases.h"

namespace ggml_openvino::lower {
namespace {

using rig::GraphBuilder;
using Size = std::int64_t;

constexpr double exact = 0;

void add_stored(std::vector<Case>& all, ggml_type type) {
    const std::string name = ggml_type_name(type);
    all.insert(all.end(),
               {
                   {"CPY", "cast_to_" + name,
                    [=](GraphBuilder& b, Size n) { return ggml_cast(b, b.input({64, n}), type); }, exact},
                   {"CPY", "from_" + name,
                    [=](GraphBuilder& b, Size n) {
                        auto* x = b.state({64, 12}, type);
                        return ggml_cast(b, ggml_view_2d(b, x, 64, n, x->nb[1], x->nb[1]), GGML_TYPE_F32);
                    },
                    exact},
                   {"SET_ROWS", name,
                    [=](GraphBuilder& b, Size n) {
                        auto* cache = b.state({64, 12, 2}, type);
                        auto* rows = b.input({64, n, 2});
                        return ggml_set_rows(b, cache, rows, b.ids({n}, 12, GGML_TYPE_I64));
                    },
                    exact},
               });
}

void add_concat(std::vector<Case>& all, int axis) {
    all.push_back({"CONCAT", "axis_" + std::to_string(axis),
                   [=](GraphBuilder& b, Size n) {
                       auto* first = strided_view(b, n);
                       rig::Shape shape(first->ne, first->ne + 4);
                       shape[static_cast<std::size_t>(axis)] = n + 1;
                       return ggml_concat(b, first, b.input(shape), axis);
                   },
                   exact});
}

}  // namespace

std::vector<Case> movement_cases() {
    std::vector<Case> all{
        {"CONT", "view", [](GraphBuilder& b, Size n) { return ggml_cont(b, strided_view(b, n)); }, exact},
        {"CONT", "transposed_f16",
         [](GraphBuilder& b, Size n) {
             return ggml_cont(b, ggml_transpose(b, strided_view(b, n, GGML_TYPE_F16)));
         },
         exact},
        {"CONT", "reshaping",
         [](GraphBuilder& b, Size n) { return ggml_cont_2d(b, strided_view(b, n), 21, 2 * n); }, exact},
        {"DUP", "view", [](GraphBuilder& b, Size n) { return ggml_dup(b, strided_view(b, n)); }, exact},
        {"CPY", "into_part_of_state",
         [](GraphBuilder& b, Size n) {
             auto* x = strided_view(b, n);
             return ggml_cpy(b, x, ggml_view_1d(b, b.state({500}), 42 * n, 4 * n));
         },
         exact},
        {"CPY", "into_part_of_a_result",
         [](GraphBuilder& b, Size n) {
             auto* whole = ggml_neg(b, b.input({9, 12}));
             return ggml_cpy(b, b.input({n, 4}), ggml_view_2d(b, whole, 4, n, whole->nb[1], 8));
         },
         exact},
        {"CPY", "within_state",
         [](GraphBuilder& b, Size n) {
             auto* x = b.state({40});
             return ggml_cpy(b, ggml_view_1d(b, x, n, 0), ggml_view_1d(b, x, n, 80));
         },
         exact},
        {"CPY", "i32_to_f32",
         [](GraphBuilder& b, Size n) { return ggml_cast(b, b.ids({3, n}, 50), GGML_TYPE_F32); }, exact},
        {"GET_ROWS", "batched_view",
         [](GraphBuilder& b, Size n) {
             auto* x = strided_view(b, 4);
             return ggml_get_rows(b, x, b.ids({n, 4, 2}, 3));
         },
         exact},
        {"GET_ROWS", "i32",
         [](GraphBuilder& b, Size n) {
             auto* x = b.ids({5, 6}, 99);
             return ggml_get_rows(b, x, b.ids({n}, 6));
         },
         exact},
        {"SET_ROWS", "single_elements",
         [](GraphBuilder& b, Size n) {
             auto* cache = b.state({1, 60}, GGML_TYPE_F16);
             auto* rows = b.input({1, 5 * n});
             return ggml_set_rows(b, cache, rows, b.ids({5 * n}, 60));
         },
         exact},
        {"SET_ROWS", "computed_ids_leave_the_other_rows",
         [](GraphBuilder& b, Size n) {
             auto* cache = b.state({64, 12}, GGML_TYPE_IQ4_NL);
             auto* rows = b.input({64, n});
             return ggml_set_rows(b, cache, rows, ggml_dup(b, b.ids({n}, 12)));
         },
         exact},
        {"SET_ROWS", "into_a_result",
         [](GraphBuilder& b, Size n) {
             auto* whole = ggml_neg(b, b.input({7, 12}));
             auto* rows = b.input({7, n});
             return ggml_set_rows(b, whole, rows, b.ids({n}, 12));
         },
         exact},
        {"CONCAT", "transposed",
         [](GraphBuilder& b, Size n) {
             auto* x = b.input({3, 5});
             return ggml_concat(b, x, ggml_transpose(b, b.input({5, n})), 0);
         },
         exact},
        {"REPEAT", "plain",
         [](GraphBuilder& b, Size n) { return ggml_repeat_4d(b, b.input({3, 1, 2}), 6, n, 2, 3); }, exact},
        {"REPEAT", "view",
         [](GraphBuilder& b, Size n) { return ggml_repeat_4d(b, strided_view(b, n), 7, 6, n, 2); }, exact},
    };
    for (const ggml_type type :
         {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_BF16, GGML_TYPE_Q8_0, GGML_TYPE_Q4_0, GGML_TYPE_Q5_0}) {
        add_stored(all, type);
    }
    for (const ggml_type type : weight_types) {
        all.push_back({"GET_ROWS", ggml_type_name(type), [=](GraphBuilder& b, Size n) {
                           auto* table = b.weight({256, 11}, type);
                           return ggml_get_rows(b, table, b.ids({n}, 11));
                       }});
    }
    for (int axis = 0; axis < 4; ++axis) {
        add_concat(all, axis);
    }
    return all;
}

}  // namespace ggml_openvino::lower
