// Keeps track of which host each thread is serving, and turns exceptions into log lines and statuses.

#include "backend/boundary.h"

#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "runtime/run_options.h"

namespace ggml_openvino::backend {
namespace {

thread_local const host::Host* calling_host = nullptr;

void write_to_calling_host(log::Level level, const std::string& line) {
    if (calling_host == nullptr) {
        std::fputs(line.c_str(), stderr);
        return;
    }
    // The levels are in the same order.
    const auto host_level = static_cast<int>(host::LogLevel::debug) + static_cast<int>(level);
    calling_host->log(static_cast<host::LogLevel>(host_level), line);
}

}  // namespace

HostCall::HostCall(const host::Host* host) : outer_(std::exchange(calling_host, host)) {}

HostCall::~HostCall() {
    calling_host = outer_;
}

void log_through_hosts() {
    log::set_sink(write_to_calling_host);
}

void log_past_hosts() {
    log::set_sink([](log::Level level, const std::string& line) {
        const HostCall call(level == log::Level::debug ? calling_host : nullptr);
        write_to_calling_host(level, line);
    });
}

host::Status report_failure(std::string_view task) noexcept {
    try {
        try {
            throw;
        } catch (const runtime::Aborted&) {
            return host::Status::aborted;
        } catch (const std::bad_alloc&) {
            log::error("cannot {}: out of memory; try a smaller -c or -ub", task);
            return host::Status::alloc_failed;
        } catch (const std::exception& error) {
            log::error("cannot {}: {}", task, one_line(error));
        }
    } catch (...) {
        // The exception is of no known type, or there was not even memory for the message.
        std::fputs("ggml-openvino: a call failed, and the reason could not be logged\n", stderr);
    }
    return host::Status::failed;
}

}  // namespace ggml_openvino::backend
