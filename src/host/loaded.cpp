#include "host/loaded.h"

#include <link.h>

namespace ggml_openvino::host {

void* loaded_library(std::string_view prefix) {
    struct Search {
        std::string_view prefix;
        const char* path = nullptr;
    } search{prefix};
    dl_iterate_phdr(
        [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
            auto& [wanted, found] = *static_cast<Search*>(data);
            const std::string_view path = library->dlpi_name;
            if (path.substr(path.rfind('/') + 1).starts_with(wanted)) {
                found = library->dlpi_name;
            }
            return static_cast<int>(found != nullptr);
        },
        &search);
    return search.path != nullptr ? dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

}  // namespace ggml_openvino::host
