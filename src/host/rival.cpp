#include "host/rival.h"

#include <dlfcn.h>

namespace ggml_openvino::host {

bool displace_rival(const Library& ggml, Registry* own) {
    auto* by_name = ggml.find<Registry*(const char*)>("ggml_backend_reg_by_name");
    auto* unload = ggml.find<void(Registry*)>("ggml_backend_unload");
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
