// A buffer has the same bytes wherever its roots are, and a write that bypasses it is not lost in silence.

#include "targets/device/device_memory.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <vector>

#include "os/memory.h"

namespace ggml_openvino::device {
namespace {

class DeviceMemoryTest : public testing::Test {
protected:
    static constexpr std::size_t size = 40'000;

    DeviceMemoryTest() { memory.open(all); }

    runtime::Device device{settings()};
    WriteTracker tracker;
    DeviceMemory memory{device, tracker};
    std::shared_ptr<void> pages = os::allocate_pages(size);
    std::span<std::byte> all{static_cast<std::byte*>(pages.get()), size};
};

TEST_F(DeviceMemoryTest, ReadsGiveWhatWasWrittenWhereverRootsMove) {
    std::vector<std::byte> expected(size);
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
    for (int round = 0; round < 2000; ++round) {
        const std::size_t start = random() % size;
        const std::span part = all.subspan(start, 1 + random() % (size - start));
        const std::span same = std::span(expected).subspan(start, part.size());
        if (const auto move = random() % 4; move == 0) {
            ASSERT_TRUE(memory.hold(part));
        } else if (move == 1) {
            memory.bring_to_host(part);
            ASSERT_TRUE(std::ranges::equal(part, same)) << round;
        } else if (move == 2) {
            std::ranges::generate(same, [&] { return static_cast<std::byte>(random()); });
            memory.write(part, same.data());
        } else {
            const auto value = static_cast<std::uint8_t>(random() % 2);
            std::ranges::fill(same, std::byte{value});
            memory.fill(part, value);
        }
        std::vector<std::byte> actual(size);
        memory.read(all, actual.data());
        ASSERT_TRUE(actual == expected) << round;
    }
}

TEST_F(DeviceMemoryTest, MemoryOfOthersDoesNotMove) {
    std::vector<std::byte> theirs(size);
    EXPECT_FALSE(memory.hold(theirs));
}

TEST_F(DeviceMemoryTest, AWriteThroughTheHostsAddressFaults) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    ASSERT_TRUE(memory.hold(all));
    EXPECT_DEATH(*static_cast<volatile std::byte*>(&all[size / 2]) = std::byte{1}, "");
}

}  // namespace
}  // namespace ggml_openvino::device
