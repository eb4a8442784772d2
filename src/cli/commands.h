#pragma once

// The commands that work on a host or a model. main.cpp parses their arguments and prints their reports.

#include <string>

#include "cli/child.h"
#include "cli/host_run.h"
#include "cli/report.h"
#include "cli/speed.h"

namespace ggml_openvino::cli {

/// Becomes the command, with the plug-in.
[[noreturn]] void run(Words command);

/// `host` is a program or a library. If it is empty, the hosts that can be found are examined.
Report doctor(const std::string& host);

Report check(const Job& job);
Report warm(const Job& job);

struct BenchOptions {
    int rounds = 3;
    RequestSize size;
    bool report = false;  ///< Adds `doctor` and `check`, and makes it Markdown.
};

Report bench(const Job& job, const BenchOptions& options);

}  // namespace ggml_openvino::cli
