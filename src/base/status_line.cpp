// A delayed line has a thread of its own, since the thread that does the slow work is inside OpenVINO.

#include "base/status_line.h"

#include <fmt/format.h>

#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <stop_token>
#include <utility>

namespace ggml_openvino {

void show_status(const Settings& settings, std::string_view message) {
    if (settings.verbosity != Verbosity::quiet) {
        std::fputs(fmt::format("ggml-openvino: {}\n", message).c_str(), stderr);
    }
}

DelayedStatus::DelayedStatus(const Settings& settings, std::chrono::milliseconds delay, std::string message)
    : timer_([&settings, delay, line = std::move(message)](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          if (!std::condition_variable_any().wait_for(lock, stop, delay,
                                                      [&] { return stop.stop_requested(); })) {
              show_status(settings, line);
          }
      }) {}

}  // namespace ggml_openvino
