// Ids and sizes for which a rule has no meaning. ggml's constructors make no such graph today, and a later
// host might. Each is an error on every target, where OpenVINO alone would wrap an index round or answer with
// zeros.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "base/settings.h"
#include "rig/plugin.h"

namespace ggml_openvino::lower {
namespace {

using rig::GraphBuilder;
using testing::HasSubstr;

constexpr int count = 4;

/// An op that takes two ids, each of which names one of `count` things.
struct Lookup {
    std::string name;
    std::string noun;
    std::function<ggml_tensor*(GraphBuilder&, ggml_tensor* ids)> build;
};

void PrintTo(const Lookup& lookup, std::ostream* out) {
    *out << lookup.name;
}

std::vector<Lookup> lookups() {
    return {
        {"GET_ROWS", "row",
         [](GraphBuilder& b, ggml_tensor* ids) { return ggml_get_rows(b, b.weight({8, count}), ids); }},
        {"SET_ROWS", "row",
         [](GraphBuilder& b, ggml_tensor* ids) {
             ggml_tensor* table = b.state({8, count});
             return ggml_set_rows(b, table, b.input({8, 2}), ids);
         }},
        {"MUL_MAT_ID", "expert",
         [](GraphBuilder& b, ggml_tensor* ids) {
             ggml_tensor* experts = b.weight({8, 3, count});
             return ggml_mul_mat_id(b, experts, b.input({8}), ids);
         }},
        {"ADD_ID", "expert",
         [](GraphBuilder& b, ggml_tensor* ids) {
             ggml_tensor* biases = b.weight({8, count});
             return ggml_add_id(b, b.input({8, 2}), biases, ids);
         }},
        {"SSM_SCAN", "state",
         [](GraphBuilder& b, ggml_tensor* ids) {
             ggml_tensor* groups = b.input({8, 1, 1, 2});
             return ggml_ssm_scan(b, b.input({8, 3, 2, count}), b.input({3, 2, 1, 2}), b.input({2, 1, 2}),
                                  b.input({1, 2}), groups, groups, ids);
         }},
    };
}

class BadIds : public testing::TestWithParam<Lookup> {
protected:
    static rig::GraphSpec spec(int id, bool computed) {
        return [=](GraphBuilder& b) {
            ggml_tensor* ids = b.given_ids({2}, {1, static_cast<float>(id)});
            b.output(GetParam().build(b, computed ? ggml_dup(b, ids) : ids));
        };
    }
};

TEST_P(BadIds, FailTheRunAndNoOther) {
    for (const bool computed : {false, true}) {
        for (const int id : {count, -2, GetParam().noun == "expert" ? 1 << 30 : -1}) {
            EXPECT_EQ(rig::run_in_plugin(spec(id, computed)).status, GGML_STATUS_FAILED) << id;
            EXPECT_THAT(rig::take_log(), HasSubstr(GetParam().noun + " " + std::to_string(id) +
                                                   " does not exist: there are 4"));
        }
        const rig::GraphSpec last = spec(count - 1, computed);
        const rig::Outcome outcome = rig::run_in_plugin(last);
        // The static target passes on the op that computes an expert's ids.
        const bool passes_on =
            settings().target == TargetKind::static_shapes && GetParam().name == "MUL_MAT_ID" && computed;
        EXPECT_EQ(outcome.ops_in_plugin, outcome.ops - (passes_on ? 1 : 0));
        EXPECT_LE(rig::error(rig::expected(last), outcome.results), rig::rounding);
    }
}

INSTANTIATE_TEST_SUITE_P(Ops, BadIds, testing::ValuesIn(lookups()),
                         [](const auto& test) { return test.param.name; });

/// Swaps a source of a well-made node for one of other sizes.
void expect_no_meaning(const std::function<ggml_tensor*(GraphBuilder&)>& build, int source,
                       const rig::Shape& shape) {
    const rig::GraphSpec spec = [&](GraphBuilder& b) {
        ggml_tensor* node = build(b);
        const ggml_type type = node->src[source]->type;
        node->src[source] = type == GGML_TYPE_I32 ? b.ids(shape, 2) : b.input(shape, type);
        b.output(node);
    };
    EXPECT_EQ(rig::run_in_plugin(spec).status, GGML_STATUS_FAILED);
    EXPECT_THAT(rig::take_log(), HasSubstr("has no meaning that we know for sizes of"));
}

TEST(BadSizes, FailTheRun) {
    expect_no_meaning([](GraphBuilder& b) { return ggml_add(b, b.input({8, 3}), b.input({8})); }, 1, {8, 2});
    expect_no_meaning([](GraphBuilder& b) { return ggml_mul_mat(b, b.input({8, 3}), b.input({8})); }, 1, {6});
    expect_no_meaning([](GraphBuilder& b) { return ggml_rope(b, b.input({8, 2, 5}), b.ids({5}, 9), 8, 0); },
                      1, {4});
    expect_no_meaning(
        [](GraphBuilder& b) {
            ggml_tensor* cache = b.input({8, 6});
            return ggml_flash_attn_ext(b, b.input({8, 2}), cache, cache, b.mask({6, 2}), 1, 0, 0);
        },
        3, {5, 2});
    expect_no_meaning(
        [](GraphBuilder& b) {
            ggml_tensor* x = b.input({8, 2, 3});
            return ggml_gated_linear_attn(b, x, x, x, x, b.input({128}), 1);
        },
        4, {64});
}

}  // namespace
}  // namespace ggml_openvino::lower
