// While standard error is muted, lines wait in a backlog, which a thread or the exit handler writes out.

#include "base/notice.h"

#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

#include "os/process.h"
#include "os/standard_streams.h"

namespace ggml_openvino {
namespace {

class Backlog {
public:
    void add(const std::string& line) {
        const std::scoped_lock lock(mutex_);
        lines_ += line;
    }

    /// Whether the lines could be written.
    bool flush() {
        if (os::process_id() != owner_) {
            return true;  // They are the parent's to write.
        }
        const std::scoped_lock lock(mutex_);
        if (os::stderr_is_muted()) {
            return false;
        }
        std::fputs(lines_.c_str(), stderr);
        lines_.clear();
        return true;
    }

private:
    os::ProcessId owner_ = os::process_id();
    std::mutex mutex_;
    std::string lines_;
};

/// Never destroyed, since a thread may wait on it while the process ends.
Backlog& backlog() {
    static auto* const lines = [] {
        std::atexit([] { backlog().flush(); });
        return new Backlog;
    }();
    return *lines;
}

}  // namespace

void give_notice(std::string_view message) {
    const std::string line = fmt::format("ggml-openvino: {}\n", message);
    if (!os::stderr_is_muted()) {
        std::fputs(line.c_str(), stderr);
        return;
    }
    backlog().add(line);
    std::thread([] {
        while (!backlog().flush()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(250));
        }
    }).detach();
}

}  // namespace ggml_openvino
