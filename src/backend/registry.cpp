// The library's entry points for ggml. Each ggml that calls them gets a registry of its own.

#include <array>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "backend/boundary.h"
#include "backend/counters_file.h"
#include "backend/device.h"
#include "backend/idle.h"
#include "backend/stream.h"
#include "base/log.h"
#include "base/notice.h"
#include "base/text.h"
#include "formats/codebooks.h"
#include "host/host.h"
#include "host/in_tree_backend.h"
#include "runtime/counters.h"
#include "runtime/inventory.h"

namespace ggml_openvino::backend {
namespace {

/// The counters as JSON, valid until this thread's next call.
const char* get_stats() {
    // A string would be destroyed before the host's exit handlers have run. This has room for every op.
    thread_local std::array<char, 8192> text{};
    attempt(nullptr, "report",
            [] { text.at(runtime::counters().json().copy(text.data(), text.size())) = 0; });
    return text.data();
}

void* find_function(host::GgmlRegistry* /*registry*/, const char* name) {
    if (name == std::string_view("ggml_backend_set_n_threads")) {
        return reinterpret_cast<void*>(set_threads);
    }
    if (name == std::string_view("ggml_backend_set_abort_callback")) {
        return reinterpret_cast<void*>(set_abort_callback);
    }
    if (name == std::string_view("ggml_backend_openvino_stats")) {
        return reinterpret_cast<void*>(get_stats);
    }
    return nullptr;
}

/// All that one host has of the plug-in.
struct Service {
    explicit Service(const host::GgmlLibrary& ggml);

    host::Host host;
    host::GgmlRegistry registry{};
    std::vector<host::GgmlDevice*> devices;
};

const std::vector<host::GgmlDevice*>& devices_of(host::GgmlRegistry* registry) {
    return static_cast<Service*>(registry->context)->devices;
}

constexpr host::GgmlRegistry::Vtable vtable{
    .get_name = [](host::GgmlRegistry*) { return "OPENVINO"; },
    .get_device_count = [](host::GgmlRegistry* registry) { return devices_of(registry).size(); },
    .get_device = [](host::GgmlRegistry* registry, std::size_t index) { return devices_of(registry)[index]; },
    .get_proc_address = find_function,
};

void set_up_reporting() try {
    log_through_hosts();
    if (settings().verbosity == Verbosity::verbose) {
        log_past_hosts();
    }
    claim_counters_file(settings());
} catch (const Error&) {
    return;  // A setting is bad, which opening the devices reports.
}

Service::Service(const host::GgmlLibrary& ggml) : host(ggml), registry{host.api_version(), vtable, this} {
    runtime::check_openvino();
    const HostCall call(&host);
    // Codebooks belong to the GGUF formats, so one host's serve all.
    static std::once_flag first_host;
    std::call_once(first_host, [&] {
        set_up_reporting();
        formats::learn_codebooks(std::bind_front(&host::Host::find_dequantizer, &host));
    });
    log::info("serving {}", host.description());
    devices = open_devices(host, &registry);
    static std::once_flag loaded;
    std::call_once(loaded, warn_at_exit_if_idle);
}

struct KnownHosts {
    std::mutex mutex;
    std::map<const void*, Service> services;
    std::set<std::string> refusals;
};

/// Never destroyed, since hosts free backends in their own static destructors.
KnownHosts& known_hosts() {
    static auto* const all = new KnownHosts;
    return *all;
}

/// Null if we cannot work with the ggml that the code at this address uses. Hosts ask several times, and the
/// user is given each reason once.
Service* service_for(const void* caller) noexcept {
    Service* service = nullptr;
    attempt(nullptr, "load", [&] {
        KnownHosts& known = known_hosts();
        const std::scoped_lock lock(known.mutex);
        try {
            const host::GgmlLibrary ggml(caller);
            service = &known.services.try_emplace(ggml.id(), ggml).first->second;
        } catch (const std::exception& error) {
            if (const auto [reason, is_new] = known.refusals.insert(one_line(error)); is_new) {
                give_notice(fmt::format("cannot load: {}", *reason));
            }
        }
    });
    return service;
}

}  // namespace
}  // namespace ggml_openvino::backend

using namespace ggml_openvino;

/// For the preloaded library, which passes on the address that it was called from.
extern "C" [[gnu::visibility("default")]] host::GgmlRegistry* ggml_backend_openvino_reg_for(
    const void* caller) {
    backend::Service* service = backend::service_for(caller);
    return service != nullptr ? &service->registry : nullptr;
}

/// Stands in for the in-tree backend's, which ggml calls as it constructs its list of backends.
extern "C" [[gnu::visibility("default")]] host::GgmlRegistry* ggml_backend_openvino_reg() {
    return ggml_backend_openvino_reg_for(__builtin_return_address(0));
}

/// For ggml_backend_load.
extern "C" [[gnu::visibility("default")]] host::GgmlRegistry* ggml_backend_init() {
    const void* caller = __builtin_return_address(0);
    backend::Service* service = backend::service_for(caller);
    if (service == nullptr) {
        return nullptr;
    }
    backend::attempt(&service->host, "replace the in-tree backend", [&] {
        if (host::displace_in_tree_backend(host::GgmlLibrary(caller), &service->registry)) {
            log::info("this plug-in takes the place of the program's own OpenVINO backend");
        }
    });
    return &service->registry;
}
