#pragma once

// The commands that work on a host or a model. main.cpp parses their arguments and prints their reports.

#include <string>

#include "cli/child.h"
#include "cli/host_run.h"
#include "cli/report.h"

namespace ggml_openvino::cli {

/// Becomes the command, with the plug-in.
[[noreturn]] void run(Words command);

/// `host` is a program, a library or empty.
Report doctor(const std::string& host);

Report check(const Job& job);
Report warm(const Job& job);

}  // namespace ggml_openvino::cli
