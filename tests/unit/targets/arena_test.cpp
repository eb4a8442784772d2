// How the arena reuses its buffers.

#include "targets/cpu/arena.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace ggml_openvino::cpu {
namespace {

TEST(Arena, KeepsAnItemUntilItsLastReaderIsDone) {
    Arena arena;
    const std::byte* first = arena.put(0, 100, 2).data();
    arena.release(0);
    EXPECT_NE(arena.put(1, 100, 1).data(), first);
    EXPECT_EQ(arena.get(0).data(), first);
    EXPECT_EQ(arena.get(0).size(), 100);
    arena.release(0);
    EXPECT_THROW(arena.get(0), Error);
    EXPECT_EQ(arena.put(2, 70, 1).data(), first);
}

TEST(Arena, LeavesLargeBuffersToLargeItems) {
    Arena arena;
    const std::byte* large = arena.put(0, 10000, 1).data();
    const std::byte* small = arena.put(1, 100, 1).data();
    arena.clear();
    EXPECT_EQ(arena.put(0, 50, 1).data(), small);
    EXPECT_EQ(arena.put(1, 9000, 1).data(), large);
}

}  // namespace
}  // namespace ggml_openvino::cpu
