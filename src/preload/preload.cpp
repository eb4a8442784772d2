// What `ggml-openvino run` preloads, for the hosts that never read GGML_BACKEND_PATH. It opens the plug-in
// only when ggml asks for backends, so shells and other children pay nothing.

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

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

/// Where the caller would have found the symbol without us. Python opens libraries outside the global scope,
/// and two of its packages may each have a ggml, so the caller's own dependencies come first.
void* scope_of(const void* caller, const char* symbol) {
    for (const char* file : {file_of(caller), "libggml.so.0"}) {
        // The program's handle stands for the global scope, which starts with this library.
        void* library = *file != '\0' ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
        void* found = library != nullptr ? dlsym(library, symbol) : nullptr;
        if (found != nullptr && file_of(found) != file_of(reinterpret_cast<void*>(file_of))) {
            return library;
        }
    }
    return RTLD_NEXT;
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
    const bool fits = find<bool(const char**)>(plugin, "ggml_backend_openvino_probe")(&text);
    answer(fits, text);
}

}  // namespace
}  // namespace ggml_openvino::preload

using namespace ggml_openvino::preload;

/// A ggml with the in-tree backend built in registers what this returns.
extern "C" [[gnu::visibility("default")]] void* ggml_backend_openvino_reg() {
    void* plugin = dlopen(plugin_path().data(), RTLD_NOW);
    if (plugin == nullptr) {
        std::fprintf(stderr, "ggml-openvino: cannot load: %s; run 'ggml-openvino doctor'\n", dlerror());
        return nullptr;
    }
    return find<void*()>(plugin, "ggml_backend_openvino_reg")();
}

/// Every host counts the devices before it chooses among them.
extern "C" [[gnu::visibility("default")]] std::size_t ggml_backend_dev_count() {
    void* ggml = scope_of(__builtin_return_address(0), __func__);
    auto* count = find<std::size_t()>(ggml, __func__);
    if (count == nullptr) {
        return 0;
    }
    // A host with no device yet loads its own backends only while it has none at all.
    static std::atomic_flag tried;
    if (count() > 0 && !tried.test_and_set() &&
        dlopen(plugin_path().data(), RTLD_LAZY | RTLD_NOLOAD) == nullptr) {
        if (auto* load = find<void*(const char*)>(ggml, "ggml_backend_load")) {
            load(plugin_path().data());
        }
    }
    return count();
}
