#include "backend/buffer.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <map>
#include <mutex>
#include <span>

#include "backend/boundary.h"
#include "base/error.h"
#include "base/size.h"

namespace ggml_openvino::backend {
namespace {

/// A cache line, and an AVX-512 vector.
constexpr std::size_t alignment = 64;

using Memory = std::span<std::byte>;

struct Allocation {
    const Allocator* allocator;
    Memory memory;
    bool owned;
};

/// What each of our buffers holds. A buffer has a field for that, but its place depends on the host, and a
/// call on a buffer does not say from which host it comes.
class Allocations {
public:
    void add(const host::Buffer* buffer, const Allocation& allocation) {
        const std::scoped_lock lock(mutex_);
        all_.insert_or_assign(buffer, allocation);
    }

    Allocation find(const host::Buffer* buffer) {
        const std::scoped_lock lock(mutex_);
        return all_.find(buffer)->second;
    }

    Allocation remove(const host::Buffer* buffer) {
        const std::scoped_lock lock(mutex_);
        return all_.extract(buffer).mapped();
    }

private:
    std::mutex mutex_;
    std::map<const host::Buffer*, Allocation> all_;
};

/// Never destroyed, since hosts free buffers in their own static destructors.
Allocations& allocations() {
    static auto* const all = new Allocations;
    return *all;
}

Allocator& allocator_of(host::BufferType* type) {
    return *reinterpret_cast<Allocator*>(type);
}

std::byte* bytes(const host::Tensor* tensor, std::size_t at) {
    return static_cast<std::byte*>(tensor->data) + at;
}

/// Tells the ledger that the memory is about to be written.
std::byte* changing(const host::Buffer* buffer, Memory memory) {
    const Allocator& allocator = *allocations().find(buffer).allocator;
    if (allocator.device != nullptr) {
        attempt(allocator.host, "note a write", [&] { allocator.device->ledger().changed(memory); });
    }
    return memory.data();
}

void free_buffer(host::Buffer* buffer) {
    const Allocation allocation = allocations().remove(buffer);
    if (const runtime::Device* device = allocation.allocator->device) {
        attempt(allocation.allocator->host, "free a buffer",
                [&] { device->ledger().close(allocation.memory); });
    }
    if (allocation.owned) {
        std::free(allocation.memory.data());
    }
}

constexpr host::Buffer::Vtable buffer_vtable{
    .free_buffer = free_buffer,
    .get_base = [](host::Buffer* buffer) -> void* { return allocations().find(buffer).memory.data(); },
    .memset_tensor =
        [](host::Buffer* buffer, host::Tensor* tensor, std::uint8_t value, std::size_t at, std::size_t size) {
            std::memset(changing(buffer, {bytes(tensor, at), size}), value, size);
        },
    .set_tensor =
        [](host::Buffer* buffer, host::Tensor* tensor, const void* data, std::size_t at, std::size_t size) {
            std::memcpy(changing(buffer, {bytes(tensor, at), size}), data, size);
        },
    .get_tensor = [](host::Buffer*, const host::Tensor* tensor, void* data, std::size_t at,
                     std::size_t size) { std::memcpy(data, bytes(tensor, at), size); },
    .clear =
        [](host::Buffer* buffer, std::uint8_t value) {
            const Memory memory = allocations().find(buffer).memory;
            std::memset(changing(buffer, memory), value, memory.size());
        },
};

void check_room(const Allocator& allocator, std::size_t size, std::size_t largest_tensor) {
    if (allocator.device != nullptr) {
        allocator.device->check_room(size, largest_tensor);
    }
}

host::Buffer* open(Allocator& allocator, void* data, std::size_t size, bool owned) {
    const Memory memory(static_cast<std::byte*>(data), size);
    if (allocator.device != nullptr) {
        allocator.device->ledger().open(memory);
    }
    host::Buffer* buffer = allocator.host->make_buffer(&allocator.type, buffer_vtable, size);
    allocations().add(buffer, {&allocator, memory, owned});
    return buffer;
}

host::Buffer* allocate(host::BufferType* type, std::size_t size) {
    Allocator& allocator = allocator_of(type);
    host::Buffer* buffer = nullptr;
    attempt(allocator.host, "allocate a buffer", [&] {
        check_room(allocator, size, 0);
        void* data = nullptr;
        if (posix_memalign(&data, alignment, size) != 0) {
            throw Error("out of memory for {}; try a smaller -c, -ub or model", format_size(size));
        }
        buffer = open(allocator, data, size, /*owned=*/true);
    });
    return buffer;
}

std::size_t largest_allocation(host::BufferType* type) {
    const Allocator& allocator = allocator_of(type);
    std::size_t largest = std::numeric_limits<std::size_t>::max();
    if (allocator.device != nullptr) {
        attempt(allocator.host, "measure memory", [&] { largest = allocator.device->memory().largest; });
    }
    return largest;
}

constexpr host::BufferType::Vtable type_vtable{
    .get_name = [](host::BufferType* type) { return allocator_of(type).name; },
    .alloc_buffer = allocate,
    .get_alignment = [](host::BufferType*) { return alignment; },
    .get_max_size = largest_allocation,
    .is_host = [](host::BufferType*) { return true; },
};

}  // namespace

Allocator make_allocator(const host::Host& host, host::Device* owner, const char* name,
                         const runtime::Device* device) {
    return {host.lay_out(type_vtable, owner), &host, name, device};
}

host::Buffer* borrow_buffer(Allocator& allocator, void* data, std::size_t size, std::size_t largest_tensor) {
    host::Buffer* buffer = nullptr;
    attempt(allocator.host, "map a buffer", [&] {
        check_room(allocator, size, largest_tensor);
        buffer = open(allocator, data, size, /*owned=*/false);
    });
    return buffer;
}

}  // namespace ggml_openvino::backend
