// The vtables of a buffer and of its type. Each call goes to the `runtime::Buffer` that the target made.

#include "backend/buffer.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "backend/boundary.h"
#include "runtime/fork.h"

namespace ggml_openvino::backend {
namespace {

using host::GgmlBuffer;
using host::GgmlBufferType;
using host::GgmlTensor;

struct Allocation {
    const Allocator* allocator;
    std::unique_ptr<runtime::Buffer> buffer;
};

/// What each of our buffers holds. A buffer has a field for that, but its place depends on the host, and a
/// call on a buffer does not say from which host it comes.
class Allocations {
public:
    void add(const GgmlBuffer* buffer, Allocation allocation) {
        const std::scoped_lock lock(mutex_);
        all_.insert_or_assign(buffer, std::move(allocation));
    }

    const Allocation& find(const GgmlBuffer* buffer) {
        const std::scoped_lock lock(mutex_);
        return all_.find(buffer)->second;
    }

    Allocation remove(const GgmlBuffer* buffer) {
        const std::scoped_lock lock(mutex_);
        return std::move(all_.extract(buffer).mapped());
    }

private:
    std::mutex mutex_;
    std::map<const GgmlBuffer*, Allocation> all_;
};

/// Never destroyed, since hosts free buffers in their own static destructors.
Allocations& allocations() {
    static auto* const all = new Allocations;
    return *all;
}

template <typename Work>
void access(const GgmlBuffer* buffer, const Work& work) {
    const Allocation& allocation = allocations().find(buffer);
    attempt(allocation.allocator->host, "access a buffer", [&] { work(*allocation.buffer); });
}

std::span<std::byte> part_of(const GgmlTensor* tensor, std::size_t at, std::size_t size) {
    return {static_cast<std::byte*>(tensor->data) + at, size};
}

void memset_tensor(GgmlBuffer* buffer, GgmlTensor* tensor, std::uint8_t value, std::size_t at,
                   std::size_t size) {
    access(buffer, [&](runtime::Buffer& ours) { ours.fill(part_of(tensor, at, size), value); });
}

void set_tensor(GgmlBuffer* buffer, GgmlTensor* tensor, const void* data, std::size_t at, std::size_t size) {
    access(buffer, [&](runtime::Buffer& ours) { ours.write(part_of(tensor, at, size), data); });
}

void get_tensor(GgmlBuffer* buffer, const GgmlTensor* tensor, void* data, std::size_t at, std::size_t size) {
    access(buffer, [&](runtime::Buffer& ours) { ours.read(part_of(tensor, at, size), data); });
}

void clear(GgmlBuffer* buffer, std::uint8_t value) {
    access(buffer, [&](runtime::Buffer& ours) { ours.fill(ours.addresses(), value); });
}

void free_buffer(GgmlBuffer* buffer) {
    Allocation allocation = allocations().remove(buffer);
    if (runtime::has_lost_threads()) {
        std::ignore =
            allocation.buffer.release();  // Freeing it may free programs, which would wait for ever.
    }
}

std::size_t stored_size(const Allocator& allocator, const GgmlTensor& tensor) {
    const std::size_t own = allocator.host->size_of(tensor);
    if (allocator.target == nullptr || allocator.host->block_elements(tensor.type) == 1) {
        return own;
    }
    const std::optional<formats::Format> format =
        formats::find_format(allocator.host->type_name(tensor.type));
    return format ? std::max(own, allocator.target->stored_size(*format, tensor.ne)) : own;
}

host::Status book_tensor(GgmlBuffer* buffer, GgmlTensor* tensor) {
    const Allocation& allocation = allocations().find(buffer);
    return attempt(allocation.allocator->host, "place a tensor", [&] {
        if (tensor->view_src == nullptr) {
            allocation.buffer->book(stored_size(*allocation.allocator, *tensor));
        }
    });
}

constexpr GgmlBuffer::Vtable buffer_vtable{
    .free_buffer = free_buffer,
    .get_base = [](GgmlBuffer* buffer) -> void* {
        return allocations().find(buffer).buffer->addresses().data();
    },
    .memset_tensor = memset_tensor,
    .set_tensor = set_tensor,
    .get_tensor = get_tensor,
    .clear = clear,
};

Allocator& allocator_of(GgmlBufferType* type) {
    return *reinterpret_cast<Allocator*>(type);
}

GgmlBuffer* give_to_host(Allocator& allocator, std::unique_ptr<runtime::Buffer> ours,
                         const GgmlBuffer::Vtable& vtable = buffer_vtable) {
    GgmlBuffer* buffer = allocator.host->make_buffer(&allocator.type, vtable, ours->addresses().size());
    allocations().add(buffer, {&allocator, std::move(ours)});
    return buffer;
}

GgmlBuffer* allocate(GgmlBufferType* type, std::size_t size) {
    Allocator& allocator = allocator_of(type);
    GgmlBuffer* buffer = nullptr;
    attempt(allocator.host, "allocate a buffer", [&] {
        buffer = give_to_host(allocator, allocator.target != nullptr
                                             ? allocator.target->allocate(size)
                                             : std::make_unique<runtime::HostBuffer>(size));
    });
    return buffer;
}

std::size_t largest_allocation(GgmlBufferType* type) {
    const Allocator& allocator = allocator_of(type);
    std::size_t largest = std::numeric_limits<std::size_t>::max();
    if (allocator.target != nullptr) {
        attempt(allocator.host, "measure memory", [&] { largest = allocator.target->memory().largest; });
    }
    return largest;
}

constexpr GgmlBufferType::Vtable type_vtable{
    .get_name = [](GgmlBufferType* type) { return allocator_of(type).name; },
    .alloc_buffer = allocate,
    .get_alignment = [](GgmlBufferType*) { return runtime::buffer_alignment; },
    .get_max_size = largest_allocation,
    // No `is_host`, whatever the memory is. llama.cpp would leave our buffers out of what `--fit` plans, and
    // with `-sm tensor` it would write to the made-up addresses of the buffers that it wraps round ours.
};

}  // namespace

Allocator make_allocator(const host::Host& host, host::GgmlDevice* owner, const char* name,
                         runtime::Target* target) {
    GgmlBufferType::Vtable vtable = type_vtable;
    vtable.get_alloc_size = [](GgmlBufferType* type, const GgmlTensor* tensor) {
        return stored_size(allocator_of(type), *tensor);
    };
    return {host.lay_out(vtable, owner), &host, name, target};
}

Allocator make_borrower(const host::Host& host, host::GgmlDevice* owner, const char* name,
                        runtime::Target* target) {
    return {host.lay_out(type_vtable, owner), &host, name, target};
}

GgmlBuffer* borrow_buffer(Allocator& allocator, void* data, std::size_t size, std::size_t largest_tensor) {
    const std::span memory(static_cast<std::byte*>(data), size);
    GgmlBuffer::Vtable vtable = buffer_vtable;
    vtable.init_tensor = book_tensor;
    GgmlBuffer* buffer = nullptr;
    attempt(allocator.host, "map a buffer", [&] {
        buffer = give_to_host(allocator,
                              allocator.target != nullptr ? allocator.target->borrow(memory, largest_tensor)
                                                          : std::make_unique<runtime::HostBuffer>(memory),
                              vtable);
    });
    return buffer;
}

}  // namespace ggml_openvino::backend
