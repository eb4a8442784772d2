// Every lowering rule against ggml's CPU backend, through the scheduler and the built plug-in.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "base/settings.h"
#include "lower/rule.h"
#include "rig/plugin.h"
#include "unit/lower/cases.h"

namespace ggml_openvino::lower {
namespace {

class Rules : public testing::TestWithParam<Case> {};

// The first size is met with everything fixed, and the second with `n` free. The rest reuse that program,
// down to one token and none.
TEST_P(Rules, AgreeWithGgml) {
    const Case& example = GetParam();
    for (const std::int64_t n : {5, 9, 1, 0, 3}) {
        SCOPED_TRACE(testing::Message() << "n = " << n);
        const rig::GraphSpec spec = [&](rig::GraphBuilder& b) {
            EXPECT_EQ(ggml_op_desc(b.output(example.build(b, n))), example.op);
        };
        const rig::Outcome outcome = rig::run_in_plugin(spec);
        const std::string log = rig::take_log();
        ASSERT_EQ(outcome.status, GGML_STATUS_SUCCESS) << log;
        EXPECT_EQ(outcome.ops_in_plugin, outcome.ops) << log;
        EXPECT_LE(rig::error(rig::expected(spec), outcome.results), example.tolerance);
        // On the static target, what is reused depends on the buckets.
        if (n == 3 && settings().target != TargetKind::static_shapes) {
            EXPECT_THAT(log, testing::Not(testing::HasSubstr("compiled")));
        }
    }
}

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
