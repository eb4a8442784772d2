// The leader offers each helper its share of a fork, and takes back what has not been begun once its own is
// done.

#include "kernels/parallel/team.h"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

namespace ggml_openvino::kernels {
namespace {

/// Some tens of microseconds. After that, a waiting thread lets others have its core.
constexpr int spins = 1024;

/// About a millisecond more. Then it sleeps, since yielding does nothing for a thread of lower priority.
constexpr int yields = 4096;
constexpr std::chrono::microseconds nap(50);

template <typename Condition>
void wait_until(const Condition& holds) {
    for (std::int64_t turn = 0; !holds(); ++turn) {
        if (turn < spins) {
            __builtin_ia32_pause();
        } else if (turn < spins + yields) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(nap);
        }
    }
}

class Team {
public:
    explicit Team(int threads) : seats_(threads) {}

    /// For the leader, which is member 0.
    void fork(int count, const std::function<void(int)>& work) {
        for (int member = 1; member < count; ++member) {
            seats_[member].work = &work;
            seats_[member].state.store(State::offered, std::memory_order_release);
        }
        work(0);
        for (int member = 1; member < count; ++member) {
            Seat& seat = seats_[member];
            if (seat.take()) {
                seat.serve(member);
            }
            wait_until([&] { return seat.is(State::idle); });
        }
    }

    void dismiss() {
        for (Seat& seat : seats_) {
            seat.state.store(State::dismissed, std::memory_order_release);
        }
    }

    /// For each other member. Returns once it is dismissed.
    void help(int member, const IdleWork& idle_work) {
        Seat& seat = seats_[member];
        while (!seat.is(State::dismissed)) {
            wait_until([&] {
                return seat.is(State::offered) || seat.is(State::dismissed) ||
                       (idle_work && idle_work(member));
            });
            if (seat.take()) {
                seat.serve(member);
            }
        }
    }

private:
    enum class State : std::uint8_t { idle, offered, taken, dismissed };

    struct alignas(64) Seat {
        std::atomic<State> state = State::idle;
        const std::function<void(int)>* work = nullptr;

        [[nodiscard]] bool is(State wanted) const { return state.load(std::memory_order_acquire) == wanted; }

        bool take() {
            State expected = State::offered;
            return is(expected) && state.compare_exchange_strong(expected, State::taken);
        }

        void serve(int member) {
            (*work)(member);
            state.store(State::idle, std::memory_order_release);
        }
    };

    std::vector<Seat> seats_;
};

}  // namespace

void with_team(const Machine& machine, const std::function<void(const Machine&)>& body,
               const IdleWork& idle_work) {
    if (machine.threads <= 1 || !machine.fork) {
        body(machine);
        return;
    }
    Team team(machine.threads);
    std::exception_ptr failure;
    machine.fork(machine.threads, [&](int member) {
        if (member != 0) {
            team.help(member, idle_work);
            return;
        }
        try {
            body({machine.isa, machine.threads, std::bind_front(&Team::fork, &team)});
        } catch (...) {
            failure = std::current_exception();
        }
        team.dismiss();
    });
    if (failure) {
        std::rethrow_exception(failure);
    }
}

}  // namespace ggml_openvino::kernels
