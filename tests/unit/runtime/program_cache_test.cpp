// When programs are reused, compiled again and evicted.

#include <gmock/gmock.h>

#include "unit/runtime/process.h"

namespace ggml_openvino::runtime {
namespace {

using rig::GraphBuilder;
using testing::HasSubstr;

class Programs : public WithCache {
protected:
    Rise compiles{counters().compiles};
};

TEST_F(Programs, OneServesEverySizeOnceTwoWerePreviewed) {
    Process process;
    process.stream.preview(rig::BuiltGraph(layer(32)).whole());
    process.stream.preview(rig::BuiltGraph(layer(1)).whole());
    EXPECT_EQ(*compiles, 0);
    for (const int tokens : {1, 7, 0, 40, 1}) {
        EXPECT_LE(process.error(layer(tokens)), rig::rounding);
    }
    EXPECT_EQ(*compiles, 1);
}

TEST_F(Programs, ABrokenGuardIsLoggedAndCostsOneCompile) {
    Process process;
    for (const int tokens : {4, 7, 1, 9}) {
        EXPECT_LE(process.error(layer(tokens)), rig::rounding);
    }
    EXPECT_EQ(*compiles, 2);
    EXPECT_THAT(log_text, HasSubstr("ne[1] of t0 'embd' is 7, not 4"));
}

TEST_F(Programs, ANewProcessStartsWithWhatTheLastOneLearned) {
    for (const int tokens : {4, 7, 1, 9}) {
        EXPECT_LE(Process(folder).error(layer(tokens)), rig::rounding);
    }
    EXPECT_EQ(*compiles, 2);
    EXPECT_THAT(log_text, HasSubstr("model cache MISS a guard fails: ne[1] of t0 'embd' is 7, not 4"));
}

TEST_F(Programs, AnotherThreadCountCompilesNothing) {
    Process process;
    for (const int threads : {2, 1, 64, 1}) {
        process.stream.options().threads = threads;
        EXPECT_LE(process.error(layer(3)), rig::rounding);
        EXPECT_LE(counters().threads, threads);
    }
    EXPECT_EQ(*compiles, 1);
}

TEST_F(Programs, TheLiveOnesAreBoundedAndTheLeastRecentlyUsedGo) {
    Process process;
    const auto norm = [](float epsilon) -> rig::GraphSpec {
        return [=](GraphBuilder& b) {
            b.output(ggml_mul(b, ggml_rms_norm(b, b.input({16, 2}), epsilon), b.weight({16})));
        };
    };
    const rig::BuiltGraph generating(norm(0.1F));
    host::GgmlGraph token = generating.whole();
    token.uid = 1;
    for (std::size_t i = 0; i < ProgramCache::max_programs + 5; ++i) {
        EXPECT_LE(process.error(norm(static_cast<float>(i + 1))), rig::rounding);
        process.stream.compute(token);
    }
    EXPECT_EQ(counters().live_programs, ProgramCache::max_programs);
    EXPECT_EQ(*compiles, ProgramCache::max_programs + 6);
}

TEST_F(Programs, TheLiveOnesCoverEverySplitThatHasWeightsOfItsOwn) {
    Process process;
    if (process.target_kind() != TargetKind::portable) {
        GTEST_SKIP() << "there programs hold no weights";
    }
    constexpr std::int64_t splits = ProgramCache::max_programs + 5;
    for (std::int64_t run = 0; run < 2 * splits; ++run) {
        const auto split = [&](GraphBuilder& b) {
            ggml_tensor* x = b.input({1 + run % splits});
            b.output(ggml_add(b, x, b.weight({x->ne[0]})));
        };
        EXPECT_LE(process.error(split), rig::rounding);
    }
    EXPECT_EQ(*compiles, splits);
}

TEST_F(Programs, TheLiveOnesCoverEverySplitOfAGraph) {
    Process process;
    constexpr int splits = ProgramCache::max_programs + 1;
    const rig::GraphSpec spec = [](GraphBuilder& b) {
        ggml_tensor* x = b.input({4});
        for (int i = 0; i < splits; ++i) {
            x = ggml_rms_norm(b, x, 0.01F * static_cast<float>(i));
        }
        b.output(x);
    };
    const rig::BuiltGraph built(spec);
    for (int token = 0; token < 3; ++token) {
        // llama.cpp may build its graph again for any token.
        process.stream.preview(built.split(0, 1));
        for (int i = 0; i < splits; ++i) {
            host::GgmlGraph split = built.split(i, i + 1);
            split.uid = 1 + token * splits + i;
            process.stream.compute(split);
        }
    }
    EXPECT_EQ(*compiles, splits);
}

TEST_F(Programs, IdleOnesGiveUpTheirMemoryWhenItRunsShort) {
    const Process process;
    if (process.target_kind() == TargetKind::cpu) {
        GTEST_SKIP() << "there they hold little";
    }
    constexpr std::size_t total = std::size_t{1} << 30;
    Device::Memory memory{.free = total, .total = total};
    ProgramCache programs(*process.target, process.options, [&] { return memory; });
    const auto find = [&](const rig::BuiltGraph& built) {
        return programs.find(graph::capture(rig::ggml(), built.whole()), 1);
    };
    const rig::BuiltGraph built(layer(2));
    const std::shared_ptr<Program> first = find(built);
    find(rig::BuiltGraph(layer(2, 0.2F)));
    EXPECT_TRUE(first->is_loaded());
    memory.free = 0;
    find(rig::BuiltGraph(layer(2, 0.3F)));
    EXPECT_FALSE(first->is_loaded());

    first->run(graph::capture(rig::ggml(), built.whole()), {.threads = 1});
    EXPECT_LE(rig::error(rig::expected(layer(2)), built.results()), rig::rounding);
    EXPECT_EQ(*compiles, 3);
}

TEST_F(Programs, AGraphWithTheSameUidRunsOnNewData) {
    Process process;
    const rig::GraphSpec doubling = [](GraphBuilder& b) { b.run(ggml_scale_inplace(b, b.state({4}), 2)); };
    const rig::BuiltGraph built(doubling);
    const float start = built.results()[0][0];
    host::GgmlGraph graph = built.whole();
    graph.uid = 7;
    for (int run = 0; run < 3; ++run) {
        process.stream.compute(graph);
    }
    EXPECT_EQ(built.results()[0][0], 8 * start);
}

}  // namespace
}  // namespace ggml_openvino::runtime
