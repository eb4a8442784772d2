// The library's entry points for ggml.

#include <string>
#include <string_view>
#include <vector>

#include "backend/boundary.h"
#include "backend/device.h"
#include "backend/stream.h"
#include "base/log.h"
#include "host/host.h"
#include "host/rival.h"
#include "host/version.h"
#include "runtime/codebooks.h"
#include "runtime/counters.h"
#include "runtime/inventory.h"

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
    // Without it there is no logger, and the error goes to standard error.
    const host::Library& ggml = host::library();
    log::set_sink(log_through_host);
    runtime::check_openvino();
    if (const auto caveat = host::caveat(ggml.version, ggml.api_version)) {
        log::write(log::Level::warning, *caveat);
    }
    runtime::learn_codebooks();
    static host::Registry registry{ggml.api_version, vtable, nullptr};
    registry.context = new Devices(open_devices(&registry));
    return &registry;
}

/// Null if we cannot work in this process. Hosts ask several times, and the reason is logged once.
host::Registry* registry() {
    static host::Registry* const opened = [] {
        host::Registry* result = nullptr;
        attempt("load", [&] { result = open_registry(); });
        return result;
    }();
    return opened;
}

}  // namespace
}  // namespace ggml_openvino::backend

using namespace ggml_openvino;

/// Stands in for the in-tree backend's, which ggml calls as it constructs its list of backends.
extern "C" [[gnu::visibility("default")]] host::Registry* ggml_backend_openvino_reg() {
    return backend::registry();
}

/// For ggml_backend_load.
extern "C" [[gnu::visibility("default")]] host::Registry* ggml_backend_init() {
    host::Registry* registry = backend::registry();
    backend::attempt("replace the in-tree backend", [&] {
        if (registry != nullptr && host::displace_rival(registry)) {
            log::info("this plug-in takes the place of the program's own OpenVINO backend");
        }
    });
    return registry;
}
