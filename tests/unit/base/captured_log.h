#pragma once

// Collects the log's lines while a test runs.

#include "base/log.h"

#include <mutex>
#include <string>
#include <vector>

namespace ggml_openvino {

/// Takes over the log, and keeps the warnings since it was made.
class CapturedLog {
public:
    CapturedLog() {
        warnings.clear();
        log::set_sink([](log::Level level, const std::string& line) {
            static std::mutex mutex;
            const std::scoped_lock lock(mutex);
            if (level >= log::Level::warning) {
                warnings.push_back(line);
            }
        });
    }

    static inline std::vector<std::string> warnings;
};

}  // namespace ggml_openvino
