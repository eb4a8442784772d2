#include "host/types.h"

#include <utility>

#include "host/host.h"

namespace ggml_openvino::host {

Dequantizer find_dequantizer(std::string_view name, std::int64_t block_elements, std::int64_t block_bytes) {
    if (library().type_traits == nullptr) {
        return nullptr;
    }
    // A host does not tell how many types it has, and must not be asked about one past the last.
    constexpr int common_types = 40;
    for (int type = 0; type < common_types; ++type) {
        const TypeTraits& traits = *library().type_traits(type);
        if (traits.name != nullptr && traits.name == name && traits.block_elements == block_elements &&
            std::cmp_equal(traits.block_bytes, block_bytes)) {
            return traits.to_float;
        }
    }
    return nullptr;
}

}  // namespace ggml_openvino::host
