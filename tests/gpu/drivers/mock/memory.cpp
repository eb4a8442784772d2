// Buffers and unified memory. All of it is pages of zeros in this process, and copies really happen.

#include <sys/mman.h>

#include <cstring>
#include <map>
#include <mutex>

#include "gpu/drivers/mock/driver.h"
#include "gpu/drivers/mock/trace.h"

namespace ggml_openvino::opencl {
namespace {

using trace::Place;

struct Allocation {
    std::byte* start = nullptr;
    std::size_t size = 0;
    cl_uint type = CL_MEM_TYPE_UNKNOWN_INTEL;

    [[nodiscard]] Place place() const {
        return type == CL_MEM_TYPE_DEVICE_INTEL || type == CL_MEM_TYPE_SHARED_INTEL ? Place::device
                                                                                    : Place::host;
    }
};

class Heap {
public:
    void* allocate(std::size_t size, cl_uint type, cl_int* status) {
        void* start =
            mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        const Allocation made{static_cast<std::byte*>(start), size, type};
        trace::allocate(made.place(), size);
        const std::scoped_lock lock(mutex_);
        all_[made.start] = made;
        return created<void*>(start, status);
    }

    void free(void* start) {
        const std::scoped_lock lock(mutex_);
        if (const auto gone = all_.extract(static_cast<std::byte*>(start))) {
            munmap(start, gone.mapped().size);
            trace::free(gone.mapped().place(), gone.mapped().size);
        }
    }

    Allocation around(const void* pointer) {
        const std::scoped_lock lock(mutex_);
        auto found = all_.upper_bound(static_cast<const std::byte*>(pointer));
        if (found == all_.begin()) {
            return {};
        }
        const Allocation& before = (--found)->second;
        return pointer < before.start + before.size ? before : Allocation{};
    }

private:
    std::mutex mutex_;
    std::map<const std::byte*, Allocation> all_;
};

/// Never destroyed, since OpenVINO frees memory in static destructors.
Heap& heap() {
    static auto* const only = new Heap;
    return *only;
}

cl_int copy(cl_command_queue /*queue*/, cl_bool blocking, void* to, const void* from, std::size_t size,
            cl_uint /*count*/, const cl_event* /*awaited*/, cl_event* event) {
    std::memmove(to, from, size);
    trace::copy(heap().around(from).place(), heap().around(to).place(), size);
    if (blocking != CL_FALSE) {
        trace::wait();
    }
    return completed(event);
}

cl_int fill(cl_command_queue /*queue*/, void* to, const void* pattern, std::size_t length, std::size_t size,
            cl_uint /*count*/, const cl_event* /*awaited*/, cl_event* event) {
    for (std::size_t at = 0; at < size; at += length) {
        std::memcpy(static_cast<std::byte*>(to) + at, pattern, length);
    }
    return completed(event);
}

cl_int describe_allocation(cl_context /*context*/, const void* pointer, cl_uint query, std::size_t capacity,
                           void* into, std::size_t* needed) {
    const Reply reply{capacity, into, needed};
    const Allocation found = heap().around(pointer);
    return query == CL_MEM_ALLOC_TYPE_INTEL       ? reply.value(found.type)
           : query == CL_MEM_ALLOC_BASE_PTR_INTEL ? reply.value(found.start)
           : query == CL_MEM_ALLOC_SIZE_INTEL     ? reply.value(found.size)
                                                  : reply.value(the_device());
}

template <cl_uint type>
void* allocate_on(cl_context /*context*/, cl_device_id /*device*/,
                  const cl_mem_properties_intel* /*properties*/, std::size_t size, cl_uint /*alignment*/,
                  cl_int* status) {
    return heap().allocate(size, type, status);
}

void* allocate_on_host(cl_context /*context*/, const cl_mem_properties_intel* /*properties*/,
                       std::size_t size, cl_uint /*alignment*/, cl_int* status) {
    return heap().allocate(size, CL_MEM_TYPE_HOST_INTEL, status);
}

cl_int free_unified(cl_context /*context*/, void* start) {
    heap().free(start);
    return CL_SUCCESS;
}

struct Buffer : Object {
    cl_context context;
    cl_mem_flags flags;
    std::size_t size;
    std::byte* data;

    ~Buffer() {
        if ((flags & CL_MEM_USE_HOST_PTR) == 0) {
            heap().free(data);
        }
    }
};

cl_mem make_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* given, cl_int* status) {
    void* data =
        (flags & CL_MEM_USE_HOST_PTR) != 0 ? given : heap().allocate(size, CL_MEM_TYPE_DEVICE_INTEL, nullptr);
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
        std::memcpy(data, given, size);
    }
    return created<cl_mem>(new Buffer{{}, context, flags, size, static_cast<std::byte*>(data)}, status);
}

cl_int describe_buffer(cl_mem handle, cl_uint query, std::size_t capacity, void* into, std::size_t* needed) {
    const Reply reply{capacity, into, needed};
    const Buffer& buffer = as<Buffer>(handle);
    return query == CL_MEM_SIZE      ? reply.value(buffer.size)
           : query == CL_MEM_CONTEXT ? reply.value(buffer.context)
           : query == CL_MEM_FLAGS   ? reply.value(buffer.flags)
           : query == CL_MEM_TYPE    ? reply.value<cl_uint>(CL_MEM_OBJECT_BUFFER)
                                     : CL_INVALID_VALUE;
}

std::byte* at(cl_mem buffer, std::size_t offset) {
    return as<Buffer>(buffer).data + offset;
}

}  // namespace

std::span<std::byte> allocation_from(void* pointer) {
    const Allocation found = heap().around(pointer);
    return found.start != nullptr ? std::span(static_cast<std::byte*>(pointer), found.start + found.size)
                                  : std::span<std::byte>();
}

void* unified_memory_call(std::string_view name) {
    const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
    const std::map<std::string_view, void*> calls{
        {"clHostMemAllocINTEL", address(allocate_on_host)},
        {"clDeviceMemAllocINTEL", address(allocate_on<CL_MEM_TYPE_DEVICE_INTEL>)},
        {"clSharedMemAllocINTEL", address(allocate_on<CL_MEM_TYPE_SHARED_INTEL>)},
        {"clMemFreeINTEL", address(free_unified)},
        {"clMemBlockingFreeINTEL", address(free_unified)},
        {"clGetMemAllocInfoINTEL", address(describe_allocation)},
        {"clSetKernelArgMemPointerINTEL", address(set_pointer_argument)},
        {"clEnqueueMemcpyINTEL", address(copy)},
        {"clEnqueueMemFillINTEL", address(fill)},
        {"clEnqueueMemsetINTEL", address(succeed<>)},
        {"clEnqueueMigrateMemINTEL", address(succeed<>)},
        {"clEnqueueMemAdviseINTEL", address(succeed<>)},
    };
    return calls.contains(name) ? calls.at(name) : nullptr;
}

void add_memory_calls(cl_icd_dispatch& table) {
    using Size = std::size_t;
    table.clCreateBuffer = make_buffer;
    table.clRetainMemObject = retain;
    table.clReleaseMemObject = release<Buffer>;
    table.clGetMemObjectInfo = describe_buffer;
    table.clEnqueueReadBuffer = [](auto queue, cl_mem from, cl_bool blocking, Size offset, Size size,
                                   void* to, auto... events) {
        return copy(queue, blocking, to, at(from, offset), size, events...);
    };
    table.clEnqueueWriteBuffer = [](auto queue, cl_mem to, cl_bool blocking, Size offset, Size size,
                                    const void* from, auto... events) {
        return copy(queue, blocking, at(to, offset), from, size, events...);
    };
    table.clEnqueueCopyBuffer = [](auto queue, cl_mem from, cl_mem to, Size source, Size destination,
                                   Size size, auto... events) {
        return copy(queue, CL_FALSE, at(to, destination), at(from, source), size, events...);
    };
    table.clEnqueueFillBuffer = [](auto queue, cl_mem to, const void* pattern, Size length, Size offset,
                                   Size size, auto... events) {
        return fill(queue, at(to, offset), pattern, length, size, events...);
    };
    table.clEnqueueMapBuffer = [](auto, cl_mem buffer, auto, auto, Size offset, auto, auto, auto,
                                  cl_event* event, cl_int* status) {
        trace::wait();
        completed(event);
        return created<void*>(at(buffer, offset), status);
    };
    table.clEnqueueUnmapMemObject = [](auto, auto, auto, auto, auto, cl_event* event) {
        return completed(event);
    };
}

}  // namespace ggml_openvino::opencl
