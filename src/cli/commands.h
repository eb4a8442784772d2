#pragma once

#include <string>

#include "cli/process.h"
#include "cli/report.h"
#include "cli/trial.h"

namespace ggml_openvino::cli {

/// Becomes the command, with the plug-in.
[[noreturn]] void run(Words command);

/// `host` is a program, a library or empty.
Report doctor(const std::string& host);

Report check(const Job& job);
Report warm(const Job& job);

}  // namespace ggml_openvino::cli
