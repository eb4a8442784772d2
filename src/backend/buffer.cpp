#include "backend/buffer.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "backend/boundary.h"
#include "base/error.h"
#include "base/size.h"
#include "host/host.h"

namespace ggml_openvino::backend {
namespace {

/// A cache line, and an AVX-512 vector.
constexpr std::size_t alignment = 64;

std::byte* bytes(const host::Tensor* tensor, std::size_t at) {
    return static_cast<std::byte*>(tensor->data) + at;
}

constexpr host::Buffer::Vtable borrowed{
    .get_base = [](host::Buffer* buffer) { return buffer->context; },
    .memset_tensor = [](host::Buffer*, host::Tensor* tensor, std::uint8_t value, std::size_t at,
                        std::size_t size) { std::memset(bytes(tensor, at), value, size); },
    .set_tensor = [](host::Buffer*, host::Tensor* tensor, const void* data, std::size_t at,
                     std::size_t size) { std::memcpy(bytes(tensor, at), data, size); },
    .get_tensor = [](host::Buffer*, const host::Tensor* tensor, void* data, std::size_t at,
                     std::size_t size) { std::memcpy(data, bytes(tensor, at), size); },
    .clear = [](host::Buffer* buffer,
                std::uint8_t value) { std::memset(buffer->context, value, buffer->size); },
};

host::Buffer* allocate(host::BufferType* type, std::size_t size) {
    host::Buffer* buffer = nullptr;
    attempt("allocate a buffer", [&] {
        void* data = nullptr;
        if (posix_memalign(&data, alignment, size) != 0) {
            throw Error("out of memory for {}; try a smaller -c, -ub or model", format_size(size));
        }
        host::Buffer::Vtable owned = borrowed;
        owned.free_buffer = [](host::Buffer* self) { std::free(self->context); };
        buffer = host::library().buffer_init(type, owned, data, size);
    });
    return buffer;
}

}  // namespace

host::BufferType make_buffer_type(host::Device* device) {
    constexpr host::BufferType::Vtable vtable{
        .get_name =
            [](host::BufferType* type) {
                host::Device* owner = host::device_of(type);
                return owner->vtable.get_name(owner);
            },
        .alloc_buffer = allocate,
        .get_alignment = [](host::BufferType*) { return alignment; },
        .is_host = [](host::BufferType*) { return true; },
    };
    return host::lay_out(vtable, device);
}

host::Buffer* borrow_buffer(host::BufferType* type, void* data, std::size_t size) {
    host::Buffer* buffer = nullptr;
    attempt("map a buffer", [&] { buffer = host::library().buffer_init(type, borrowed, data, size); });
    return buffer;
}

}  // namespace ggml_openvino::backend
