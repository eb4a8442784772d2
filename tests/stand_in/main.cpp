// Loads GGML_BACKEND_PATH, adds two vectors on its first device, and prints what it saw.

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpp.h>

#include <array>
#include <cstdio>
#include <cstdlib>

int main() {
    ggml_backend_reg_t registry = ggml_backend_load(std::getenv("GGML_BACKEND_PATH"));
    if (registry == nullptr) {
        std::fputs("stand-in: the backend declined\n", stderr);
        return EXIT_FAILURE;
    }
    const ggml_backend_ptr backend(ggml_backend_dev_init(ggml_backend_reg_dev_get(registry, 0), nullptr));
    const ggml_context_ptr context(ggml_init({.mem_size = 1 << 20, .mem_buffer = nullptr, .no_alloc = true}));
    ggml_tensor* a = ggml_new_tensor_1d(context.get(), GGML_TYPE_F32, 4);
    ggml_tensor* b = ggml_new_tensor_1d(context.get(), GGML_TYPE_F32, 4);
    ggml_tensor* sum = ggml_add(context.get(), a, b);
    ggml_cgraph* graph = ggml_new_graph(context.get());
    ggml_build_forward_expand(graph, sum);
    const ggml_backend_buffer_ptr buffer(ggml_backend_alloc_ctx_tensors(context.get(), backend.get()));

    using Vector = std::array<float, 4>;
    ggml_backend_tensor_set(a, Vector{1, 2, 3, 4}.data(), 0, sizeof(Vector));
    ggml_backend_tensor_set(b, Vector{10, 20, 30, 40}.data(), 0, sizeof(Vector));
    if (ggml_backend_graph_compute(backend.get(), graph) != GGML_STATUS_SUCCESS) {
        return EXIT_FAILURE;
    }
    Vector result{};
    ggml_backend_tensor_get(sum, result.data(), 0, sizeof result);
    std::printf("%s: %g %g %g %g\n", ggml_backend_buffer_name(buffer.get()), result[0], result[1], result[2],
                result[3]);
}
