// What `ggml-openvino run` preloads, for the hosts that never read GGML_BACKEND_PATH. It opens the plug-in
// only when ggml asks for backends, so shells and other children pay nothing.

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/muted.h"
#include "base/probe.h"

namespace ggml_openvino::preload {
namespace {

template <typename Function>
Function* find(void* library, const char* symbol) {
    return reinterpret_cast<Function*>(dlsym(library, symbol));
}

const char* file_of(const void* code) {
    Dl_info place{};
    return dladdr(code, &place) != 0 ? place.dli_fname : "";
}

/// Beside this library.
std::array<char, PATH_MAX> plugin_path() {
    const char* own = file_of(reinterpret_cast<void*>(file_of));
    const auto folder = static_cast<int>(std::strrchr(own, '/') - own);
    std::array<char, PATH_MAX> path{};
    std::snprintf(path.data(), path.size(), "%.*s/libggml-openvino.so", folder, own);
    return path;
}

/// The loaded library, if it or a dependency has the symbol and that is not ours.
void* offering(const char* file, const char* symbol) {
    // The program's handle stands for the global scope, which starts with this library.
    void* library = *file != '\0' ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    void* found = library != nullptr ? dlsym(library, symbol) : nullptr;
    return found != nullptr && file_of(found) != file_of(reinterpret_cast<void*>(file_of)) ? library
                                                                                           : nullptr;
}

/// Where the caller would have found the symbol without us. Python opens libraries outside the global scope,
/// and two of its packages may each have a ggml, so the caller's own dependencies come first.
void* scope_of(const void* caller, const char* symbol) {
    void* scope = offering(file_of(caller), symbol);
    if (scope != nullptr || dlsym(RTLD_NEXT, symbol) != nullptr) {
        return scope != nullptr ? scope : RTLD_NEXT;
    }
    // A tail call hides its caller.
    link_map* library = nullptr;
    dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, static_cast<void*>(&library));
    for (; library != nullptr && scope == nullptr; library = library->l_next) {
        scope = offering(library->l_name, symbol);
    }
    return scope != nullptr ? scope : RTLD_NEXT;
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
    if (load_failure[0] != '\0' && !stderr_is_muted()) {
        std::fprintf(stderr, "ggml-openvino: cannot load: %s; run 'ggml-openvino doctor'\n",
                     load_failure.data());
        load_failure[0] = '\0';
    }
}

/// Null if it does not open. A host would say why only in its log, which may be off.
void* open_plugin() {
    void* plugin = dlopen(plugin_path().data(), RTLD_NOW);
    if (plugin == nullptr) {
        std::snprintf(load_failure.data(), load_failure.size(), "%s", dlerror());
    }
    return plugin;
}

[[noreturn]] void answer(bool yes, const char* text) {
    dprintf(STDOUT_FILENO, "%s%s\n", probe::prefix, text);
    _exit(yes ? EXIT_SUCCESS : EXIT_FAILURE);
}

/// Runs last of all libraries' constructors, with the host's own ggml, libstdc++ and search path in place.
[[gnu::constructor]] void answer_probe() {
    const char* library = std::getenv(probe::variable);
    if (library == nullptr) {
        return;
    }
    void* host = dlopen(*library != '\0' ? library : nullptr, RTLD_NOW);
    if (host == nullptr) {
        answer(false, dlerror());
    }
    if (auto* load_all = find<void()>(host, "ggml_backend_load_all")) {
        load_all();
    }
    void* plugin = dlopen(plugin_path().data(), RTLD_NOW);
    if (plugin == nullptr) {
        answer(false, dlerror());
    }
    const char* text = "";
    const bool fits = find<bool(const char**, const void*)>(plugin, "ggml_backend_openvino_probe")(
        &text, dlsym(host, "ggml_backend_load"));
    answer(fits, text);
}

}  // namespace
}  // namespace ggml_openvino::preload

using namespace ggml_openvino::preload;

/// A ggml with the in-tree backend built in registers what this returns.
extern "C" [[gnu::visibility("default")]] void* ggml_backend_openvino_reg() {
    void* plugin = open_plugin();
    report_load_failure();
    return plugin != nullptr ? find<void*(const void*)>(
                                   plugin, "ggml_backend_openvino_reg_for")(__builtin_return_address(0))
                             : nullptr;
}

/// Every host counts the devices before it chooses among them.
extern "C" [[gnu::visibility("default")]] std::size_t ggml_backend_dev_count() {
    void* ggml = scope_of(__builtin_return_address(0), __func__);
    auto* count = find<std::size_t()>(ggml, __func__);
    if (count == nullptr) {
        return 0;
    }
    // A host with no device yet loads its own backends only while it has none at all.
    if (count() > 0 && is_new_host(reinterpret_cast<void*>(count)) && open_plugin() != nullptr) {
        if (auto* load = find<void*(const char*)>(ggml, "ggml_backend_load")) {
            load(plugin_path().data());
        }
    }
    report_load_failure();
    return count();
}
