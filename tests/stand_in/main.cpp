// Loads GGML_BACKEND_PATH as ggml does, adds two vectors on its first device, and prints what it saw.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "api3.h"

namespace stand_in {
namespace {

using Vector = std::array<float, 4>;

void require(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "stand-in: %s\n", what);
        std::exit(EXIT_FAILURE);
    }
}

Device* load() {
    void* library = dlopen(std::getenv("GGML_BACKEND_PATH"), RTLD_NOW);
    require(library != nullptr, "the library does not open");
    Registry* registry = reinterpret_cast<Registry* (*)()>(dlsym(library, "ggml_backend_init"))();
    require(registry != nullptr, "the backend declined");
    require(registry->api_version == ggml_backend_cpu_reg()->api_version, "the backend has another API");
    return registry->vtable.get_device(registry, 0);
}

Tensor vector() {
    Tensor tensor{};
    tensor.ne = {4, 1, 1, 1};
    tensor.nb = {sizeof(float), sizeof(Vector), sizeof(Vector), sizeof(Vector)};
    return tensor;
}

void add(Device* device) {
    BufferType* type = device->vtable.get_buffer_type(device);
    require(as_api3(type).device == device, "the buffer type names another device");
    require(device->vtable.supports_buft(device, type), "the device refuses its own buffers");

    Tensor a = vector();
    Tensor b = vector();
    Tensor sum = vector();
    sum.op = op_add;
    sum.src = {&a, &b};
    sum.flags = Tensor::compute_flag | Tensor::output_flag;
    require(device->vtable.supports_op(device, &sum), "the device refuses ADD");

    std::array tensors{&a, &b, &sum};
    Buffer* buffer = ggml_backend_buft_alloc_buffer_n(type, tensors.data(), tensors.size());
    require(buffer != nullptr && call<bool>(type, is_host), "there is no buffer in host memory");
    buffer->vtable.set_tensor(buffer, &a, Vector{1, 2, 3, 4}.data(), 0, sizeof(Vector));
    buffer->vtable.set_tensor(buffer, &b, Vector{10, 20, 30, 40}.data(), 0, sizeof(Vector));

    Backend* backend = device->vtable.init_backend(device, nullptr);
    require(backend != nullptr, "there is no backend");
    Graph graph{};
    graph.size = graph.n_nodes = 1;
    graph.nodes = &tensors.back();
    void* optimize = reinterpret_cast<void*>(backend->vtable.graph_optimize);
    reinterpret_cast<void (*)(Backend*, Graph*, void* parameters)>(optimize)(backend, &graph, &graph);
    require(backend->vtable.graph_compute(backend, &graph) == Status::success, "the graph fails");

    Vector result{};
    buffer->vtable.get_tensor(buffer, &sum, result.data(), 0, sizeof(result));
    std::printf("%s: %g %g %g %g\n", call<const char*>(type, get_name), result[0], result[1], result[2],
                result[3]);
    backend->vtable.free(backend);
    buffer->vtable.free_buffer(buffer);
    delete buffer;
}

}  // namespace
}  // namespace stand_in

int main() {
    stand_in::add(stand_in::load());
}
