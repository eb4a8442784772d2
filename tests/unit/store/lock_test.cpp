// The lock that keeps threads and processes from compiling one key at once.

#include "store/lock.h"

#include "unit/store/child.h"
#include "unit/store/fixture.h"

#include <list>
#include <thread>

namespace ggml_openvino::store {
namespace {

using namespace testing;

class LockTest : public StoreFixture {
protected:
    /// What the runtime does, leaving a mark for each compile.
    void find_or_compile() {
        if (!hits("g")) {
            const Lock lock = store.lock(key_of("g"));
            if (!hits("g")) {
                std::ofstream(root / "compiles", std::ios::app) << 'x';
                std::this_thread::sleep_for(100ms);
                put("g");
            }
        }
        EXPECT_TRUE(hits("g"));
    }

    void lock_and_stop() {
        const Lock lock = store.lock(key_of("g"));
        std::raise(SIGSTOP);
    }
};

TEST_F(LockTest, EightProcessesCompileOnce) {
    std::list<Child> children;
    for (int i = 0; i < 8; ++i) {
        children.emplace_back([&] { find_or_compile(); });
    }
    for (Child& child : children) {
        EXPECT_TRUE(child.succeeds());
    }
    EXPECT_EQ(read_file(root / "compiles"), "x");
}

TEST_F(LockTest, EightThreadsCompileOnce) {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] { find_or_compile(); });
    }
    threads.clear();
    EXPECT_EQ(read_file(root / "compiles"), "x");
}

TEST_F(LockTest, AHolderThatDiesBlocksNobody) {
    Child holder([&] { lock_and_stop(); });
    ASSERT_TRUE(holder.stops());
    const std::jthread killer([&] {
        std::this_thread::sleep_for(50ms);
        holder.kill();
    });
    EXPECT_TRUE(store.lock(key_of("g")));
    EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(LockTest, AStoppedHolderBlocksOnlyItsKeyAndOnlyForAWhile) {
    Child holder([&] { lock_and_stop(); });
    ASSERT_TRUE(holder.stops());
    EXPECT_TRUE(store.lock(key_of("other"), 0ms));
    EXPECT_FALSE(store.lock(key_of("g"), 50ms));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("gave up waiting")));
    put("g");
    EXPECT_TRUE(hits("g"));
}

TEST_F(LockTest, ALongWaitIsAnnouncedOnce) {
    const Lock held = store.lock(key_of("g"));
    EXPECT_FALSE(store.lock(key_of("g"), 700ms));
    EXPECT_FALSE(store.lock(key_of("g"), 700ms));
    EXPECT_THAT(warnings, Contains(HasSubstr("waiting for another process")).Times(1));
}

TEST_F(LockTest, AForkedChildDoesNotKeepItHeld) {
    Lock lock = store.lock(key_of("g"));
    Child child([] { std::raise(SIGSTOP); });
    ASSERT_TRUE(child.stops());
    lock = {};
    EXPECT_TRUE(store.lock(key_of("g"), 0ms));
}

TEST_F(LockTest, AllKeysShareOneFile) {
    for (int i = 0; i < 100; ++i) {
        EXPECT_TRUE(store.lock(key_of(std::to_string(i))));
    }
    EXPECT_THAT(files(), SizeIs(1));
}

}  // namespace
}  // namespace ggml_openvino::store
