#pragma once

// Times one llama-server from its start, with the plug-in or without, for `bench`.

#include <string>

#include "cli/host_run.h"

namespace ggml_openvino::cli {

/// In tokens.
struct RequestSize {
    int prompt = 512;
    int answer = 64;
};

struct Speed {
    double prompt = 0;       ///< Tokens a second.
    double generation = 0;   ///< The same.
    double first_token = 0;  ///< Seconds from the start of the process.
};

struct TimedRun {
    Speed speed;
    RequestSize size;  ///< Smaller than was asked for, if the context is.
    std::string host_build;
    std::string log;
    Json counters;  ///< Null without the plug-in.
};

/// With no answer in `size`, only the first token is timed. Throws unless the plug-in computed, or unless it
/// did not, as asked.
TimedRun time_server(const Job& job, bool with_plugin, RequestSize size);

}  // namespace ggml_openvino::cli
