// Every lowering rule against ggml's CPU backend, through the scheduler and the built plug-in.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "base/settings.h"
#include "lower/rule.h"
#include "rig/plugin.h"
#include "unit/lower/cases.h"
#include "unit/runtime/process.h"

namespace ggml_openvino::lower {
namespace {

class Rules : public testing::TestWithParam<Case> {};

// The first size is met with everything fixed, and the second with `n` free. The rest reuse that program,
// down to one token and none.
TEST_P(Rules, AgreeWithGgml) {
    const Case& example = GetParam();
    std::vector<rig::Outcome> outcomes;
    for (const std::int64_t n : {5, 9, 1, 0, 3}) {
        SCOPED_TRACE(testing::Message() << "n = " << n);
        const rig::GraphSpec spec = [&](rig::GraphBuilder& b) {
            EXPECT_EQ(ggml_op_desc(b.output(example.build(b, n))), example.op);
        };
        const rig::Outcome& outcome = outcomes.emplace_back(rig::run_in_plugin(spec));
        const std::string log = rig::take_log();
        ASSERT_EQ(outcome.status, GGML_STATUS_SUCCESS) << log;
        // The static target divides a graph that has more than the op, and passes on what has no tiles.
        const bool is_divided = settings().target == TargetKind::static_shapes && outcome.ops > 1;
        EXPECT_EQ(outcome.ops_in_plugin + (is_divided ? outcome.ops_passed_on : 0), outcome.ops) << log;
        EXPECT_LE(rig::error(rig::expected(spec), outcome.results), example.tolerance);
        // On the static target, what is reused depends on the buckets.
        if (n == 3 && settings().target != TargetKind::static_shapes) {
            EXPECT_THAT(log, testing::Not(testing::HasSubstr("compiled")));
        }
    }
}

class GpuRules : public Rules {};

TEST_P(GpuRules, AgreeWithGgml) {
    static runtime::Process process(runtime::tuned_for_xmx);
    for (const std::int64_t n : {5, 9, 1}) {
        EXPECT_LE(process.error([&](rig::GraphBuilder& b) { b.output(GetParam().build(b, n)); }),
                  GetParam().tolerance)
            << n;
    }
}

/// Those of the ops that have rules of their own there.
std::vector<Case> gpu_cases() {
    std::vector<Case> cases = all_cases();
    std::erase_if(cases, [](const Case& example) {
        return std::ranges::count(std::array{"MUL_MAT", "MUL_MAT_ID", "GET_ROWS", "SET_ROWS", "CPY", "ROPE",
                                             "ARGSORT", "CLAMP", "GATED_DELTA_NET", "SSM_SCAN", "SSM_CONV"},
                                  example.op) == 0;
    });
    return cases;
}

INSTANTIATE_TEST_SUITE_P(, GpuRules, testing::ValuesIn(gpu_cases()),
                         [](const auto& test) { return test.param.op + "_" + test.param.variant; });

INSTANTIATE_TEST_SUITE_P(, Rules, testing::ValuesIn(all_cases()),
                         [](const auto& test) { return test.param.op + "_" + test.param.variant; });

TEST(RuleTable, EveryRuleWithSeveralSourcesStatesTheirShapes) {
    for (const Rule& rule : rules()) {
        EXPECT_TRUE(rule.sources[1] == 0 || rule.shapes != same_shape) << rule.op;
    }
}

TEST(RuleTable, EveryRuleHasACase) {
    const std::vector<Case> cases = all_cases();
    for (const Rule& rule : rules()) {
        EXPECT_NE(std::ranges::count(cases, rule.op, &Case::op) > 0,
                  std::ranges::count(ops_of_newer_hosts, rule.op) > 0)
            << rule.op;
    }
}

}  // namespace
}  // namespace ggml_openvino::lower
