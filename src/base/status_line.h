#pragma once

// Lines that tell the user what the plug-in is doing. They go straight to standard error, since hosts hide a
// backend's notes by default, and some hide its warnings too.

#include <chrono>
#include <string>
#include <string_view>
#include <thread>

#include "base/settings.h"

namespace ggml_openvino {

/// Does nothing if the settings ask for quiet.
void show_status(const Settings& settings, std::string_view message);

/// Shows its line if it still exists after the delay, so that only slow work announces itself.
class DelayedStatus {
public:
    DelayedStatus(const Settings& settings, std::chrono::milliseconds delay, std::string message);

private:
    std::jthread timer_;
};

}  // namespace ggml_openvino
