#include "host/rival.h"

#include "host/loaded.h"

namespace ggml_openvino::host {

bool displace_rival(Registry* own) {
    void* ggml = loaded_library("libggml.so");
    auto* by_name = find<Registry*(const char*)>(ggml, "ggml_backend_reg_by_name");
    auto* unload = find<void(Registry*)>(ggml, "ggml_backend_unload");
    if (by_name == nullptr || unload == nullptr) {
        return false;
    }
    Registry* rival = by_name(own->vtable.get_name(own));
    if (rival == nullptr || rival == own) {
        return false;
    }
    // ggml closes its library, whose threads may be running and whose buffers may be in use.
    if (Dl_info place{}; dladdr(reinterpret_cast<void*>(rival->vtable.get_name), &place) != 0) {
        dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
    unload(rival);
    return true;
}

}  // namespace ggml_openvino::host
