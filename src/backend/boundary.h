#pragma once

// Where calls from ggml enter. No exception may cross back, and what is logged meanwhile goes to the ggml
// that called.

#include <string_view>

#include "host/host.h"

namespace ggml_openvino::backend {

/// While it lives, this thread's log lines go to the host. With none, they go to standard error.
class HostCall {
public:
    explicit HostCall(const host::Host* host);
    HostCall(const HostCall&) = delete;
    HostCall& operator=(const HostCall&) = delete;
    ~HostCall();

private:
    const host::Host* outer_;
};

/// Makes the log follow `HostCall`.
void log_through_hosts();

/// From now on, notes, warnings and errors go to standard error instead, where no host can hide them.
void log_past_hosts();

/// Logs the exception being handled, and says what it means to ggml.
host::Status report_failure(std::string_view task) noexcept;

/// Every call from ggml that can throw goes through here.
template <typename Work>
host::Status attempt(const host::Host* host, std::string_view task, const Work& work) noexcept {
    const HostCall call(host);
    try {
        work();
        return host::Status::success;
    } catch (...) {
        return report_failure(task);
    }
}

}  // namespace ggml_openvino::backend
