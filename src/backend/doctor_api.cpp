// What `doctor` asks of the library. Each text is valid until the next call.

#include <exception>
#include <string>

#include "backend/boundary.h"
#include "backend/targets.h"
#include "base/log.h"
#include "host/host.h"
#include "runtime/inventory.h"

using namespace ggml_openvino;

/// Whether we can work with the ggml that the code at `caller` uses: which one that is, or why not.
extern "C" [[gnu::visibility("default")]] bool ggml_backend_openvino_probe(const char** answer,
                                                                           const void* caller) noexcept {
    static std::string text;
    bool fits = false;
    try {
        const host::Host ggml{host::GgmlLibrary(caller)};
        runtime::check_openvino();
        text = ggml.description();
        fits = true;
    } catch (const std::exception& error) {
        text = error.what();
    }
    *answer = text.c_str();
    return fits;
}

/// Needs no ggml.
extern "C" [[gnu::visibility("default")]] const char* ggml_backend_openvino_inventory() noexcept {
    static std::string text;
    // The command reads the same settings, and reports their warnings itself.
    log::keep_only_errors();
    backend::attempt(nullptr, "take stock", [] {
        text = runtime::inventory([](std::size_t index) { backend::open_target(settings(), index); });
    });
    return text.c_str();
}
