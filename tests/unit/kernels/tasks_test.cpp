// The kernels' parallel-for and their scratch.

#include "kernels/parallel/tasks.h"

#include <new>

#include "kernels/parallel/scratch.h"
#include "tensor.h"

namespace ggml_openvino::kernels {
namespace {

TEST(Tasks, CoverARangeOnce) {
    for (int threads = 1; threads <= 64; ++threads) {
        std::vector<int> visits(101);
        run_ranges(
            machine_of(Isa::reference, threads), threads, 101, [&](std::int64_t begin, std::int64_t end) {
                std::for_each(visits.begin() + begin, visits.begin() + end, [](int& count) { ++count; });
            });
        EXPECT_EQ(visits, std::vector(101, 1));
    }
}

TEST(Tasks, ThrowOnTheCallingThread) {
    const auto fail = [](std::int64_t) { throw std::bad_alloc(); };
    EXPECT_THROW(run_tasks(machine_of(Isa::reference, 8), 8, 100, fail), std::bad_alloc);
}

TEST(Tasks, StayOnOneThreadWithoutAFork) {
    EXPECT_EQ(threads_for({Isa::reference, 8, nullptr}, 1000, 1), 1);
}

TEST(Scratch, IsReusedButNeverShared) {
    const std::byte* first = Scratch(100).bytes();
    const Scratch outer(100);
    const Scratch inner(100);
    EXPECT_EQ(outer.bytes(), first);
    EXPECT_NE(inner.bytes(), first);
}

}  // namespace
}  // namespace ggml_openvino::kernels
