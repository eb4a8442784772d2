// Numbers at the edge of their types: integers that no f32 holds, infinities and NaN. On every target, they
// must reach the results that depend on them, and no others.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <span>
#include <string>

#include "base/settings.h"
#include "rig/plugin.h"

namespace ggml_openvino::lower {
namespace {

using rig::GraphBuilder;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

rig::Outcome run_whole(const rig::GraphSpec& spec, bool may_pass_on = false) {
    rig::Outcome outcome = rig::run_in_plugin(spec);
    EXPECT_EQ(outcome.status, GGML_STATUS_SUCCESS) << rig::take_log();
    EXPECT_EQ(outcome.ops_in_plugin + (may_pass_on ? outcome.ops_passed_on : 0), outcome.ops);
    return outcome;
}

bool is_finite(std::span<const float> values) {
    return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

TEST(Extremes, LargeIntegersAreMovedExactly) {
    using Move = std::function<ggml_tensor*(GraphBuilder&, ggml_tensor*)>;
    const std::map<std::string, Move> moves{
        {"GET_ROWS", [](GraphBuilder& b, ggml_tensor* x) { return ggml_get_rows(b, x, b.ids({5}, 3)); }},
        {"CONT", [](GraphBuilder& b, ggml_tensor* x) { return ggml_cont(b, ggml_transpose(b, x)); }},
        {"DUP",
         [](GraphBuilder& b, ggml_tensor* x) { return ggml_dup(b, ggml_view_2d(b, x, 2, 2, x->nb[1], 4)); }},
        {"CPY", [](GraphBuilder& b, ggml_tensor* x) { return ggml_cpy(b, x, b.state({18}, GGML_TYPE_I32)); }},
        {"CONCAT", [](GraphBuilder& b, ggml_tensor* x) { return ggml_concat(b, x, x, 1); }},
        {"REPEAT", [](GraphBuilder& b, ggml_tensor* x) { return ggml_repeat_4d(b, x, 12, 3, 2, 1); }},
        {"SET",
         [](GraphBuilder& b, ggml_tensor* x) { return ggml_set_1d(b, x, ggml_view_1d(b, x, 4, 0), 24); }},
    };
    for (const auto make : {&GraphBuilder::weight, &GraphBuilder::input, &GraphBuilder::state}) {
        for (const auto& each : moves) {
            const rig::GraphSpec spec = [&](GraphBuilder& b) {
                b.output(each.second(b, b.count_from(123456789, (b.*make)({6, 3}, GGML_TYPE_I32))));
            };
            const rig::BuiltGraph expected(spec);
            rig::compute_on_cpu(expected.whole());
            ASSERT_THAT(expected.last_integers(), testing::Contains(123456790));
            EXPECT_EQ(run_whole(spec).last_integers, expected.last_integers()) << each.first;
        }
    }
}

TEST(Extremes, AnActivationThatIsNotFiniteSpoilsItsOwnTokenInAQuantizedMatmul) {
    constexpr std::size_t width = 512;
    constexpr std::size_t rows = 20;
    for (const ggml_type type : {GGML_TYPE_Q4_0, GGML_TYPE_Q8_0, GGML_TYPE_Q4_K, GGML_TYPE_Q6_K}) {
        for (const std::int64_t tokens : {2, 20}) {
            for (const float bad : {not_a_number, infinity}) {
                const std::vector<float> result =
                    run_whole([&](GraphBuilder& b) {
                        ggml_tensor* x = b.overwrite(b.input({width, tokens}), 300, {bad});
                        b.output(ggml_mul_mat(b, b.weight({width, rows}, type), x));
                    }).results.at(0);
                EXPECT_TRUE(std::ranges::none_of(std::span(result).first(rows),
                                                 [](float y) { return std::isfinite(y); }))
                    << ggml_type_name(type) << ' ' << tokens << ' ' << bad;
                EXPECT_TRUE(is_finite(std::span(result).subspan(rows)));
            }
        }
    }
}

/// Attention of 3 tokens over 20 cells, of which the first token alone may see cell 7.
struct Attention {
    static constexpr std::int64_t width = 32;
    static constexpr std::int64_t heads = 4;
    static constexpr std::int64_t cells = 20;
    static constexpr std::int64_t odd_cell = 7;

    std::string name;
    std::int64_t kv_heads = 2;
    bool has_sinks = false;
    float softcap = 0;
    float max_bias = 0;

    /// In that cell, each head of K (0) or V (1) has `filler` in one channel.
    [[nodiscard]] rig::GraphSpec spec(int spoilt, float filler, bool is_seen) const {
        return [=, this](GraphBuilder& b) {
            ggml_tensor* q = b.input({width, 3, heads});
            const std::array cache{b.input({width, cells, kv_heads}), b.input({width, cells, kv_heads})};
            ggml_tensor* mask = b.mask({cells, 3});
            for (std::int64_t head = 0; head < kv_heads; ++head) {
                b.overwrite(cache.at(spoilt), (head * cells + odd_cell) * width + 5, {filler});
            }
            for (std::int64_t token = 0; token < 3; ++token) {
                b.overwrite(mask, token * cells + odd_cell, {is_seen && token == 0 ? 0 : -infinity});
            }
            ggml_tensor* result =
                ggml_flash_attn_ext(b, q, cache[0], cache[1], mask, 0.2F, max_bias, softcap);
            ggml_flash_attn_ext_add_sinks(result, has_sinks ? b.input({heads}) : nullptr);
            b.output(result);
        };
    }
};

void PrintTo(const Attention& attention, std::ostream* out) {
    *out << attention.name;
}

class ExtremesInACache : public testing::TestWithParam<Attention> {};

TEST_P(ExtremesInACache, ReachOnlyTheTokensThatSeeThem) {
    constexpr std::size_t per_token = Attention::width * Attention::heads;
    const rig::Results clean = rig::expected(GetParam().spec(0, 1, false));
    // A tile whose result is not finite is computed again on the host.
    const bool has_tiles = settings().target == TargetKind::static_shapes;
    for (const int spoilt : {0, 1}) {
        for (const float filler : {not_a_number, infinity, -infinity}) {
            EXPECT_LE(rig::error(clean, run_whole(GetParam().spec(spoilt, filler, false), has_tiles).results),
                      rig::rounding)
                << spoilt << ' ' << filler;
        }
        std::vector<float> seen =
            run_whole(GetParam().spec(spoilt, not_a_number, true), has_tiles).results.at(0);
        EXPECT_FALSE(is_finite(std::span(seen).first(per_token))) << spoilt;
        std::copy_n(clean[0].begin(), per_token, seen.begin());
        EXPECT_LE(rig::error(clean, {seen}), rig::rounding) << spoilt;
    }
}

INSTANTIATE_TEST_SUITE_P(, ExtremesInACache,
                         testing::Values(Attention{.name = "grouped"},
                                         Attention{.name = "ungrouped", .kv_heads = 4},
                                         Attention{.name = "sinks", .has_sinks = true},
                                         Attention{.name = "capped_sinks", .has_sinks = true, .softcap = 3},
                                         Attention{.name = "alibi", .max_bias = 8}),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace ggml_openvino::lower
