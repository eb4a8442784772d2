// What `ggml-openvino run` preloads, for the hosts that never read GGML_BACKEND_PATH. It opens the plug-in
// only when ggml asks for backends, so shells and other children pay nothing.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "base/probe.h"
#include "os/library.h"
#include "os/standard_streams.h"

namespace ggml_openvino::preload {
namespace {

using os::Library;
using Path = std::array<char, 4096>;

const char* own_path() {
    return os::library_path(reinterpret_cast<void*>(own_path));
}

/// Beside this library. But Ollama points its llama-server at the copy in its own folder, and a process must
/// not have two.
Path plugin_path() {
    const char* given = std::getenv("GGML_BACKEND_PATH");
    const bool is_ollamas =
        given != nullptr && std::string_view(given).ends_with("/ollama/ggml-openvino/libggml-openvino.so");
    const char* beside = is_ollamas ? given : own_path();
    const auto folder = static_cast<int>(std::strrchr(beside, '/') - beside);
    Path path{};
    std::snprintf(path.data(), path.size(), "%.*s/libggml-openvino.so", folder, beside);
    return path;
}

/// Whether the library or a dependency has the symbol, and that is not ours. The program stands for the
/// global scope, which starts with this library, so it never does.
bool offers(const Library& library, const char* symbol) {
    const void* found = library.address_of(symbol);
    return found != nullptr && os::library_path(found) != own_path();
}

/// Where the caller would have found the symbol without us. Python opens libraries outside the global scope,
/// and two of its packages may each have a ggml, so the caller's own dependencies come first.
Library scope_of(const void* caller, const char* symbol) {
    for (const Library& scope : {Library::at(caller), Library::next()}) {
        if (offers(scope, symbol)) {
            return scope;
        }
    }
    return Library::first(offers, symbol);  // A tail call hides its caller.
}

/// Whether this is the first call for the ggml that has this function.
bool is_new_host(void* function) {
    static std::array<std::atomic<void*>, 16> seen{};
    for (std::atomic<void*>& slot : seen) {
        void* taken = nullptr;
        if (slot.compare_exchange_strong(taken, function) || taken == function) {
            return taken == nullptr;
        }
    }
    return false;
}

/// Why the plug-in's library did not open, until the user has been told.
std::array<char, 1024> load_failure{};

[[gnu::destructor]] void report_load_failure() {
    if (load_failure[0] != '\0' && !os::stderr_is_muted()) {
        std::fprintf(stderr, "ggml-openvino: cannot load: %s; run 'ggml-openvino doctor'\n",
                     load_failure.data());
        load_failure[0] = '\0';
    }
}

/// False if it does not open. A host would say why only in its log, which may be off.
Library open_plugin() {
    const Library plugin = Library::open(plugin_path().data());
    if (!plugin) {
        std::snprintf(load_failure.data(), load_failure.size(), "%s", Library::last_error());
    }
    return plugin;
}

[[noreturn]] void answer(bool yes, const char* text) {
    std::printf("%s%s\n", probe::prefix, text);
    std::fflush(stdout);
    std::_Exit(yes ? EXIT_SUCCESS : EXIT_FAILURE);
}

/// Runs last of all libraries' constructors, with the host's own ggml, libstdc++ and search path in place.
[[gnu::constructor]] void answer_probe() {
    const char* library = std::getenv(probe::variable);
    if (library == nullptr) {
        return;
    }
    const Library host = Library::open(*library != '\0' ? library : nullptr);
    if (!host) {
        answer(false, Library::last_error());
    }
    const Library plugin = Library::open(plugin_path().data());
    if (!plugin) {
        answer(false, Library::last_error());
    }
    if (auto* load_all = host.find<void()>("ggml_backend_load_all")) {
        // ggml would also load any backend that lies in the working directory.
        os::leave_working_directory();
        load_all();
    }
    const char* text = "";
    const bool fits = plugin.find<bool(const char**, const void*)>("ggml_backend_openvino_probe")(
        &text, host.address_of("ggml_backend_load"));
    answer(fits, text);
}

}  // namespace
}  // namespace ggml_openvino::preload

using namespace ggml_openvino::preload;

/// A ggml with the in-tree backend built in registers what this returns.
extern "C" [[gnu::visibility("default")]] void* ggml_backend_openvino_reg() {
    auto* registry_for = open_plugin().find<void*(const void*)>("ggml_backend_openvino_reg_for");
    report_load_failure();
    return registry_for != nullptr ? registry_for(__builtin_return_address(0)) : nullptr;
}

/// Every host counts the devices before it chooses among them.
extern "C" [[gnu::visibility("default")]] std::size_t ggml_backend_dev_count() {
    const Library ggml = scope_of(__builtin_return_address(0), __func__);
    auto* count = ggml.find<std::size_t()>(__func__);
    if (count == nullptr) {
        return 0;
    }
    // A host with no device yet loads its own backends only while it has none at all.
    if (count() > 0 && is_new_host(reinterpret_cast<void*>(count)) && open_plugin()) {
        if (auto* load = ggml.find<void*(const char*)>("ggml_backend_load")) {
            load(plugin_path().data());
        }
    }
    report_load_failure();
    return count();
}
