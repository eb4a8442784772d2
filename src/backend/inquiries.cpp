// What `doctor` asks of the library. Each text is valid until the next call.

#include <exception>
#include <string>

#include "backend/boundary.h"
#include "base/log.h"
#include "host/host.h"
#include "host/version.h"
#include "runtime/inventory.h"

using namespace ggml_openvino;

/// Whether we can work in this process: with which ggml, or why not.
extern "C" [[gnu::visibility("default")]] bool ggml_backend_openvino_probe(const char** answer) noexcept {
    static std::string text;
    bool fits = false;
    try {
        const host::Library& ggml = host::library();
        runtime::check_openvino();
        text = host::caveat(ggml.version, ggml.api_version)
                   .value_or(fmt::format("ggml {}, with backend API {}", ggml.version, ggml.api_version));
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
    backend::attempt("take stock", [] { text = runtime::inventory(); });
    return text.c_str();
}
