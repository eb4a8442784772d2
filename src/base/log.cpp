// Each line gets the project's prefix and goes to the one sink.

#include "base/log.h"

#include <atomic>
#include <cstdio>

namespace ggml_openvino::log {
namespace {

void write_to_stderr(Level /*level*/, const std::string& line) {
    std::fputs(line.c_str(), stderr);
}

std::atomic<Sink> current_sink{write_to_stderr};

}  // namespace

void set_sink(Sink sink) {
    current_sink = sink != nullptr ? sink : write_to_stderr;
}

void keep_only_errors() {
    set_sink([](Level level, const std::string& line) {
        if (level == Level::error) {
            write_to_stderr(level, line);
        }
    });
}

void write(Level level, std::string_view message) {
    current_sink.load()(level, fmt::format("ggml-openvino: {}\n", message));
}

}  // namespace ggml_openvino::log
