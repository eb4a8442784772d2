#include "lower/stash.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace ggml_openvino::lower {
namespace {

TEST(Stash, KeepsAnItemUntilItsLastReaderIsDone) {
    Stash stash;
    const std::byte* first = stash.put(0, 100, 2).data();
    stash.release(0);
    EXPECT_NE(stash.put(1, 100, 1).data(), first);
    EXPECT_EQ(stash.get(0).data(), first);
    EXPECT_EQ(stash.get(0).size(), 100);
    stash.release(0);
    EXPECT_THROW(stash.get(0), Error);
    EXPECT_EQ(stash.put(2, 70, 1).data(), first);
}

TEST(Stash, LeavesLargeBuffersToLargeItems) {
    Stash stash;
    const std::byte* large = stash.put(0, 10000, 1).data();
    const std::byte* small = stash.put(1, 100, 1).data();
    stash.clear();
    EXPECT_EQ(stash.put(0, 50, 1).data(), small);
    EXPECT_EQ(stash.put(1, 9000, 1).data(), large);
}

}  // namespace
}  // namespace ggml_openvino::lower
