// Preloaded into the stock llama.cpp, this makes its BLAS device pass for another backend's GPU, of the type
// that STAND_IN_GPU names: `discrete` or `integrated`.

#include <ggml-backend.h>

#include <cstdlib>
#include <string_view>

namespace {

/// How ggml's private structure of a device starts.
struct DeviceFunctions {
    void* get_name;
    void* get_description;
    void* get_memory;
    enum ggml_backend_dev_type (*get_type)(ggml_backend_dev_t);
};

enum ggml_backend_dev_type type_of_gpu(ggml_backend_dev_t /*device*/) {
    const char* type = std::getenv("STAND_IN_GPU");
    return type != nullptr && std::string_view(type) == "integrated" ? GGML_BACKEND_DEVICE_TYPE_IGPU
                                                                     : GGML_BACKEND_DEVICE_TYPE_GPU;
}

[[gnu::constructor]] void disguise_blas() {
    ggml_backend_dev_t blas = ggml_backend_reg_dev_get(ggml_backend_reg_by_name("BLAS"), 0);
    reinterpret_cast<DeviceFunctions*>(blas)->get_type = type_of_gpu;
}

}  // namespace
