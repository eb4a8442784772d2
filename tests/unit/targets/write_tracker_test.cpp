// What is remembered about ggml's memory never outlasts a write to it.

#include "targets/device/write_tracker.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "targets/device/mirror.h"
#include "targets/device/staging.h"
#include "unit/runtime/process.h"

namespace ggml_openvino::device {
namespace {

class Remembering : public testing::Test {
protected:
    Remembering() {
        std::iota(memory.begin(), memory.end(), 0.0F);
        tracker.open(all);
    }

    runtime::Device device{settings()};
    WriteTracker tracker;
    std::vector<float> memory = std::vector<float>(2000);
    ByteRange all = std::as_bytes(std::span(memory));
    ByteRange root = all.subspan(400, 7000);
};

TEST_F(Remembering, ADigestLastsUntilAWriteOverlapsIt) {
    const Digest first = tracker.digest(root);
    const std::uint64_t epoch = tracker.epoch();
    const runtime::Rise hashed(runtime::counters().bytes_hashed);
    tracker.changed(all.first(400));
    tracker.changed(all.subspan(7400));
    EXPECT_EQ(tracker.digest(root), first);
    EXPECT_EQ(*hashed, 0);
    EXPECT_EQ(tracker.epoch(), epoch);

    memory[1849] = -1;
    tracker.changed(all.subspan(7396, 8));
    EXPECT_NE(tracker.epoch(), epoch);
    EXPECT_NE(tracker.digest(root), first);
}

TEST_F(Remembering, NothingLastsOfMemoryThatOthersWrite) {
    const Digest first = tracker.digest(root);
    tracker.close(all);
    for (int write = 0; write < 2; ++write) {
        const Digest before = write == 0 ? first : tracker.digest(root);
        ++memory[500];
        EXPECT_NE(tracker.digest(root), before);
    }
    tracker.with_mirrors(root, [](WriteTracker::Mirrors&) { ADD_FAILURE(); });
}

TEST_F(Remembering, AMirrorFollowsAnyWrites) {
    // With gaps along every axis, and padding.
    const graph::Layout layout{.ne = {5, 4, 3, 2}, .nb = {8, 48, 240, 1000}, .offset = 24};
    const kernels::View source{const_cast<std::byte*>(root.data()) + layout.offset, formats::Format::f32,
                               layout.ne, layout.nb};
    const Mirror::Subject subject{source, {6, 4, 5, 2}, formats::Format::f32};
    const auto mirror =
        std::make_shared<Mirror>(device, subject, root.data(),
                                 graph::StridedLayout({graph::Name("f32"), 1, 4}, layout, graph::natural));
    tracker.with_mirrors(root, [&](WriteTracker::Mirrors& mirrors) { mirrors.push_back(mirror); });

    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
    for (int round = 0; round < 2000; ++round) {
        for (auto writes = random() % 3; writes > 0; --writes) {
            const std::span written =
                std::span(memory).subspan(random() % 700, 1 + random() % (round % 2 == 0 ? 4 : 200));
            std::ranges::generate(written, [&] { return static_cast<float>(random()); });
            tracker.changed(std::as_bytes(written));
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
}  // namespace ggml_openvino::device
