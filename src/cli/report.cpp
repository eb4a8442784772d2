// Prints a report as text or as JSON.

#include "cli/report.h"

#include <fmt/format.h>

namespace ggml_openvino::cli {

void deliver(const Report& report, bool as_json) {
    // A path need not be UTF-8.
    fmt::print(
        "{}", as_json ? report.json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n' : report.text);
    if (!report.passed) {
        throw Exit{exit_check_failed};
    }
}

}  // namespace ggml_openvino::cli
