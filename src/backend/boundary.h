#pragma once

#include <string_view>

#include "host/abi.h"

namespace ggml_openvino::backend {

/// Logs the exception being handled, and says what it means to ggml.
host::Status report_failure(std::string_view task) noexcept;

/// No exception may cross into ggml: every call from it that can throw goes through here.
template <typename Work>
host::Status attempt(std::string_view task, const Work& work) noexcept {
    try {
        work();
        return host::Status::success;
    } catch (...) {
        return report_failure(task);
    }
}

}  // namespace ggml_openvino::backend
