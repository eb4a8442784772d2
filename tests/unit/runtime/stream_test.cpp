// Streams that run side by side, and that are aborted.

#include <gmock/gmock.h>

#include <thread>
#include <vector>

#include "unit/runtime/process.h"

namespace ggml_openvino::runtime {
namespace {

using rig::GraphBuilder;
using Streams = WithCache;

TEST_F(Streams, ThatRunAtOnceShareTheirPrograms) {
    Process process(folder);
    process.stream.preview(rig::BuiltGraph(layer(32)).whole());
    process.stream.preview(rig::BuiltGraph(layer(1)).whole());
    const auto context = [&] {
        Stream stream(rig::ggml(), process.refusals, process.programs, process.options);
        stream.options().threads = 1;
        for (int tokens = 1; tokens <= 30; ++tokens) {
            const rig::BuiltGraph built(layer(tokens));
            stream.preview(built.whole());
            stream.compute(built.whole());
            EXPECT_LE(rig::error(rig::expected(layer(tokens)), built.results()), rig::rounding);
        }
    };
    rig::expected(layer(1));  // ggml sets itself up at first use, under a lock that sanitizers cannot see.
    const Rise compiles(counters().compiles);
    const Rise runs(counters().graphs_run);
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
        thread = std::jthread(context);
    }
    threads.clear();
    EXPECT_EQ(*runs, 4 * 30);
    // A token and a chunk for the matmul on weights, and three buckets for that on the cache.
    EXPECT_EQ(*compiles, process.target_kind() == TargetKind::static_shapes ? 2 + 3 : 1);
}

TEST_F(Streams, StopInMidRunWhenTheHostAsksAndAreRightAfterwards) {
    // The last node alone writes the state, so that shows whether the run got to its end.
    const rig::GraphSpec long_run = [](GraphBuilder& b) {
        ggml_tensor* weights = b.weight({256, 256});
        ggml_tensor* x = b.input({256, 1024});
        for (int i = 0; i < 64; ++i) {
            x = ggml_rms_norm(b, ggml_mul_mat(b, weights, x), 1e-6F);
        }
        b.run(ggml_cpy(b, x, b.state({256, 1024})));
    };
    Process process;
    const rig::BuiltGraph built(long_run);
    const rig::Results before = built.results();
    int calls = 0;
    process.stream.options() = {1, [](void* count) { return ++*static_cast<int*>(count) == 2; }, &calls};
    EXPECT_THROW(process.stream.compute(built.whole()), Aborted);
    EXPECT_EQ(calls, 2);
    EXPECT_EQ(built.results(), before);

    EXPECT_LE(process.error(layer(3)), rig::rounding);
    process.stream.compute(built.whole());
    EXPECT_NE(built.results(), before);
    EXPECT_GT(calls, 4);
}

}  // namespace
}  // namespace ggml_openvino::runtime
