#include "backend/buffer.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "backend/boundary.h"
#include "backend/engine.h"
#include "base/error.h"
#include "base/size.h"
#include "host/host.h"

namespace ggml_openvino::backend {
namespace {

/// A cache line, and an AVX-512 vector.
constexpr std::size_t alignment = 64;

const runtime::Device* device_behind(host::BufferType* type) {
    const Engine* engine = engine_of(host::device_of(type));
    return engine != nullptr ? &engine->device : nullptr;
}

std::byte* bytes(const host::Tensor* tensor, std::size_t at) {
    return static_cast<std::byte*>(tensor->data) + at;
}

/// Tells the ledger that the memory is about to be written.
std::byte* changing(host::Buffer* buffer, std::byte* data, std::size_t size) {
    if (const runtime::Device* device = device_behind(buffer->type)) {
        attempt("note a write", [&] { device->ledger().changed({data, size}); });
    }
    return data;
}

void close(host::Buffer* buffer) {
    if (const runtime::Device* device = device_behind(buffer->type)) {
        attempt("free a buffer",
                [&] { device->ledger().close({static_cast<std::byte*>(buffer->context), buffer->size}); });
    }
}

constexpr host::Buffer::Vtable borrowed{
    .free_buffer = close,
    .get_base = [](host::Buffer* buffer) { return buffer->context; },
    .memset_tensor =
        [](host::Buffer* buffer, host::Tensor* tensor, std::uint8_t value, std::size_t at, std::size_t size) {
            std::memset(changing(buffer, bytes(tensor, at), size), value, size);
        },
    .set_tensor =
        [](host::Buffer* buffer, host::Tensor* tensor, const void* data, std::size_t at, std::size_t size) {
            std::memcpy(changing(buffer, bytes(tensor, at), size), data, size);
        },
    .get_tensor = [](host::Buffer*, const host::Tensor* tensor, void* data, std::size_t at,
                     std::size_t size) { std::memcpy(data, bytes(tensor, at), size); },
    .clear =
        [](host::Buffer* buffer, std::uint8_t value) {
            std::memset(changing(buffer, static_cast<std::byte*>(buffer->context), buffer->size), value,
                        buffer->size);
        },
};

void check_room(host::BufferType* type, std::size_t size, std::size_t largest_tensor) {
    if (const runtime::Device* device = device_behind(type)) {
        device->check_room(size, largest_tensor);
    }
}

host::Buffer* open(host::BufferType* type, const host::Buffer::Vtable& vtable, void* data, std::size_t size) {
    if (const runtime::Device* device = device_behind(type)) {
        device->ledger().open({static_cast<std::byte*>(data), size});
    }
    return host::library().buffer_init(type, vtable, data, size);
}

host::Buffer* allocate(host::BufferType* type, std::size_t size) {
    host::Buffer* buffer = nullptr;
    attempt("allocate a buffer", [&] {
        check_room(type, size, 0);
        void* data = nullptr;
        if (posix_memalign(&data, alignment, size) != 0) {
            throw Error("out of memory for {}; try a smaller -c, -ub or model", format_size(size));
        }
        host::Buffer::Vtable owned = borrowed;
        owned.free_buffer = [](host::Buffer* self) {
            close(self);
            std::free(self->context);
        };
        buffer = open(type, owned, data, size);
    });
    return buffer;
}

std::size_t largest_allocation(host::BufferType* type) {
    std::size_t largest = std::numeric_limits<std::size_t>::max();
    if (const runtime::Device* device = device_behind(type)) {
        attempt("measure memory", [&] { largest = device->memory().largest; });
    }
    return largest;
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
        .get_max_size = largest_allocation,
        .is_host = [](host::BufferType*) { return true; },
    };
    return host::lay_out(vtable, device);
}

host::Buffer* borrow_buffer(host::BufferType* type, void* data, std::size_t size,
                            std::size_t largest_tensor) {
    host::Buffer* buffer = nullptr;
    attempt("map a buffer", [&] {
        check_room(type, size, largest_tensor);
        buffer = open(type, borrowed, data, size);
    });
    return buffer;
}

}  // namespace ggml_openvino::backend
