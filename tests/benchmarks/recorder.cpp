// Takes the place of the kernels' threads in a copy of the plug-in. The kernels divide their work for
// RECORD_THREADS threads, and one thread does all the tasks and writes their times to the file RECORD_TO.
// tools/bench/simulation.py replays them.
//
//     line = serial threads task*      ; nanoseconds. `serial` is the time since the line before

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "kernels/parallel/tasks.h"
#include "kernels/parallel/team.h"

namespace ggml_openvino::kernels {
namespace {

using Clock = std::chrono::steady_clock;

std::int64_t nanoseconds_since(Clock::time_point start) {
    return std::chrono::nanoseconds(Clock::now() - start).count();
}

std::string setting(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

Clock::time_point last_join = Clock::now();

void write_line(std::int64_t serial, int threads, const std::vector<std::int64_t>& tasks) {
    static std::ofstream file(setting("RECORD_TO"));
    file << serial << ' ' << threads;
    for (const std::int64_t task : tasks) {
        file << ' ' << task;
    }
    file << '\n' << std::flush;
    last_join = Clock::now();
}

}  // namespace

void with_team(const Machine& machine, const std::function<void(const Machine&)>& body,
               const IdleWork& /*idle_work*/) {
    body({machine.isa, std::stoi(setting("RECORD_THREADS")), machine.fork});
}

void fork_tasks(const Machine& /*machine*/, int threads, std::int64_t count,
                const std::function<void(std::int64_t)>& task) {
    const std::int64_t serial = nanoseconds_since(last_join);
    std::vector<std::int64_t> times;
    times.reserve(count);
    for (std::int64_t i = 0; i < count; ++i) {
        const Clock::time_point start = Clock::now();
        task(i);
        times.push_back(nanoseconds_since(start));
    }
    write_line(serial, threads, times);
}

}  // namespace ggml_openvino::kernels

/// Writes a line with no tasks, to mark the start or the end of a batch.
extern "C" [[gnu::visibility("default")]] void record_mark() {
    using namespace ggml_openvino::kernels;
    write_line(nanoseconds_since(last_join), 0, {});
}
