// The library's one entry point.

#include <string>
#include <string_view>
#include <vector>

#include "backend/boundary.h"
#include "backend/device.h"
#include "backend/stream.h"
#include "base/log.h"
#include "host/host.h"
#include "runtime/counters.h"

namespace ggml_openvino::backend {
namespace {

void log_through_host(log::Level level, const std::string& line) {
    // The levels are in the same order.
    const auto host_level = static_cast<int>(host::LogLevel::debug) + static_cast<int>(level);
    host::library().log(static_cast<host::LogLevel>(host_level), "%s", line.c_str());
}

/// The counters as JSON, valid until this thread's next call.
const char* get_stats() {
    thread_local std::string text;
    attempt("report", [] { text = runtime::counters().json(); });
    return text.c_str();
}

void* find_function(host::Registry* /*registry*/, const char* name) {
    if (name == std::string_view("ggml_backend_set_n_threads")) {
        return reinterpret_cast<void*>(set_threads);
    }
    if (name == std::string_view("ggml_backend_openvino_stats")) {
        return reinterpret_cast<void*>(get_stats);
    }
    return nullptr;
}

using Devices = std::vector<host::Device*>;

const Devices& devices_of(host::Registry* registry) {
    return *static_cast<Devices*>(registry->context);
}

constexpr host::Registry::Vtable vtable{
    .get_name = [](host::Registry*) { return "OPENVINO"; },
    .get_device_count = [](host::Registry* registry) { return devices_of(registry).size(); },
    .get_device = [](host::Registry* registry, std::size_t index) { return devices_of(registry)[index]; },
    .get_proc_address = find_function,
};

host::Registry* open_registry() {
    host::library();  // Without it there is no logger, and the error goes to standard error.
    log::set_sink(log_through_host);
    static host::Registry registry{host::library().api_version, vtable, nullptr};
    registry.context = new Devices(open_devices(&registry));
    return &registry;
}

}  // namespace
}  // namespace ggml_openvino::backend

extern "C" [[gnu::visibility("default")]] ggml_openvino::host::Registry* ggml_backend_init() {
    using namespace ggml_openvino;
    host::Registry* registry = nullptr;
    backend::attempt("load", [&] {
        static host::Registry* const opened = backend::open_registry();
        registry = opened;
    });
    return registry;
}
