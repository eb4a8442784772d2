// What is remembered about ggml's memory never outlasts a write to it.

#include "runtime/ledger.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "runtime/arrays.h"
#include "runtime/mirror.h"
#include "unit/runtime/process.h"

namespace ggml_openvino::runtime {
namespace {

class Remembering : public testing::Test {
protected:
    Remembering() {
        std::iota(memory.begin(), memory.end(), 0.0F);
        ledger.open(all);
    }

    Device device{with_cache({})};
    Ledger& ledger = device.ledger();
    std::vector<float> memory = std::vector<float>(2000);
    Region all = std::as_bytes(std::span(memory));
    Region root = all.subspan(400, 7000);
};

TEST_F(Remembering, ADigestLastsUntilAWriteOverlapsIt) {
    const Digest first = ledger.digest(root);
    const std::uint64_t epoch = ledger.epoch();
    const Rise hashed(counters().bytes_hashed);
    ledger.changed(all.first(400));
    ledger.changed(all.subspan(7400));
    EXPECT_EQ(ledger.digest(root), first);
    EXPECT_EQ(*hashed, 0);
    EXPECT_EQ(ledger.epoch(), epoch);

    memory[1849] = -1;
    ledger.changed(all.subspan(7396, 8));
    EXPECT_NE(ledger.epoch(), epoch);
    EXPECT_NE(ledger.digest(root), first);
}

TEST_F(Remembering, NothingLastsOfMemoryThatOthersWrite) {
    for (const auto lose_track : {&Ledger::close, &Ledger::expose}) {
        const Digest first = ledger.digest(root);
        (ledger.*lose_track)(all);
        for (int write = 0; write < 2; ++write) {
            const Digest before = write == 0 ? first : ledger.digest(root);
            ++memory[500];
            EXPECT_NE(ledger.digest(root), before);
        }
        ledger.with_mirrors(root, [](Ledger::Mirrors&) { ADD_FAILURE(); });
        ledger.close(all);
        ledger.open(all);
    }
}

TEST_F(Remembering, AMirrorFollowsAnyWrites) {
    // With gaps along every axis, and padding.
    const graph::Layout layout{.ne = {5, 4, 3, 2}, .nb = {8, 48, 240, 1000}, .offset = 24};
    const kernels::View source{const_cast<std::byte*>(root.data()) + layout.offset, kernels::Format::f32,
                               layout.ne, layout.nb};
    const Mirror::Subject subject{source, {6, 4, 5, 2}, kernels::Format::f32};
    const auto mirror = std::make_shared<Mirror>(
        device, subject, root.data(), graph::Lattice({graph::Name("f32"), 1, 4}, layout, graph::natural));
    ledger.with_mirrors(root, [&](Ledger::Mirrors& mirrors) { mirrors.push_back(mirror); });

    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
    for (int round = 0; round < 2000; ++round) {
        for (auto writes = random() % 3; writes > 0; --writes) {
            const std::span written =
                std::span(memory).subspan(random() % 700, 1 + random() % (round % 2 == 0 ? 4 : 200));
            std::ranges::generate(written, [&] { return static_cast<float>(random()); });
            ledger.changed(std::as_bytes(written));
        }
        ov::Tensor expected(ov::element::f32, shape_of(subject.sizes));
        stage(source, expected);
        ov::Tensor actual(ov::element::f32, shape_of(subject.sizes));
        mirror->refreshed().copy_to(actual);
        ASSERT_TRUE(std::equal(expected.data<float>(), expected.data<float>() + expected.get_size(),
                               actual.data<float>()))
            << round;
    }
}

}  // namespace
}  // namespace ggml_openvino::runtime
