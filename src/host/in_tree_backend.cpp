// Uses ggml's own call for unloading a backend.

#include "host/in_tree_backend.h"

#include <tuple>

namespace ggml_openvino::host {

bool displace_in_tree_backend(const GgmlLibrary& ggml, GgmlRegistry* own) {
    auto* by_name = ggml.find<GgmlRegistry*(const char*)>("ggml_backend_reg_by_name");
    auto* unload = ggml.find<void(GgmlRegistry*)>("ggml_backend_unload");
    if (by_name == nullptr || unload == nullptr) {
        return false;
    }
    GgmlRegistry* in_tree = by_name(own->vtable.get_name(own));
    if (in_tree == nullptr || in_tree == own) {
        return false;
    }
    // ggml closes its library, whose threads may be running and whose buffers may be in use. This keeps it
    // loaded.
    std::ignore = os::Library::at(reinterpret_cast<void*>(in_tree->vtable.get_name));
    unload(in_tree);
    return true;
}

}  // namespace ggml_openvino::host
