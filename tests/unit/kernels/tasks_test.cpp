// The kernels' parallel-for, their team of threads and their scratch.

#include "kernels/parallel/tasks.h"

#include <array>
#include <atomic>
#include <latch>
#include <new>
#include <set>
#include <thread>

#include "kernels/parallel/scratch.h"
#include "kernels/parallel/team.h"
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

// The first task waits for all others, so each of its thread's must be stolen.
TEST(Tasks, AreTakenFromAThreadThatIsHeldUp) {
    std::latch others_done(999);
    std::vector<int> visits(1000);
    run_tasks(machine_of(Isa::reference, 5), 5, 1000, [&](std::int64_t i) {
        ++visits[i];
        i == 0 ? others_done.wait() : others_done.count_down();
    });
    EXPECT_EQ(visits, std::vector(1000, 1));
}

TEST(Tasks, ThrowOnTheCallingThread) {
    const auto fail = [](std::int64_t) { throw std::bad_alloc(); };
    EXPECT_THROW(run_tasks(machine_of(Isa::reference, 8), 8, 100, fail), std::bad_alloc);
}

TEST(Tasks, StayOnOneThreadWithoutAFork) {
    EXPECT_EQ(threads_for({Isa::reference, 8, nullptr}, 1000, 1), 1);
}

/// Each round reads what other threads wrote in the one before.
void expect_rounds_in_order(const Machine& machine) {
    constexpr int rounds = 300;
    std::vector<int> counts(64);
    with_team(machine, [&, caller = std::this_thread::get_id()](const Machine& team) {
        EXPECT_EQ(std::this_thread::get_id(), caller);
        for (int round = 0; round < rounds; ++round) {
            run_tasks(team, 1 + round % team.threads, 64,
                      [&](std::int64_t i) { ++counts[(i + round) % 64]; });
        }
    });
    EXPECT_EQ(counts, std::vector(64, rounds));
}

TEST(Team, FinishesEachForkEvenWithMoreThreadsThanCores) {
    for (const int threads : {1, 2, 3, 16}) {
        expect_rounds_in_order(machine_of(Isa::reference, threads));
    }
}

TEST(Team, DoesNotWaitForThreadsThatNeverCome) {
    const auto in_turn = [](int count, const std::function<void(int)>& work) {
        for (int member = 0; member < count; ++member) {
            work(member);
        }
    };
    expect_rounds_in_order({Isa::reference, 4, in_turn});
}

TEST(Team, HelpersDoTheirShare) {
    std::latch all_busy(3);
    std::array<std::thread::id, 3> ids;
    with_team(machine_of(Isa::reference, 3), [&](const Machine& team) {
        team.fork(3, [&](int member) {
            ids[member] = std::this_thread::get_id();
            all_busy.arrive_and_wait();
        });
    });
    EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 3);
}

TEST(Team, AHelperDoesIdleWorkBetweenForks) {
    std::atomic<int> steps = 0;
    const auto step = [&](int member) {
        const bool has_work = member == 1 && steps < 100;
        steps += has_work ? 1 : 0;
        return has_work;
    };
    std::vector<int> visits(8);
    const auto body = [&](const Machine& team) {
        while (steps < 100) {
            std::this_thread::yield();
        }
        run_tasks(team, 2, 8, [&](std::int64_t i) { ++visits[i]; });
    };
    with_team(machine_of(Isa::reference, 2), body, step);
    EXPECT_EQ(visits, std::vector(8, 1));
}

TEST(Team, IsDismissedWhenAKernelThrows) {
    const auto fail = [](const Machine& team) {
        run_tasks(team, 4, 100, [](std::int64_t) { throw std::bad_alloc(); });
    };
    EXPECT_THROW(with_team(machine_of(Isa::reference, 4), fail), std::bad_alloc);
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
