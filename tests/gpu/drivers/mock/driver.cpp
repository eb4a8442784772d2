// The entry points that the loader looks for, and contexts, queues and events.

#include "gpu/drivers/mock/driver.h"

#include <cstdlib>

#include "gpu/drivers/mock/trace.h"

namespace ggml_openvino::opencl {
namespace {

struct Queue : Object {
    cl_context context;
    cl_command_queue_properties properties;
};

cl_command_queue make_queue(cl_context context, cl_device_id /*device*/, const cl_queue_properties* list,
                            cl_int* status) {
    auto* queue = new Queue{{}, context, 0};
    for (; list != nullptr && list[0] != 0; list += 2) {
        queue->properties |= list[0] == CL_QUEUE_PROPERTIES ? list[1] : 0;
    }
    return created<cl_command_queue>(queue, status);
}

cl_int describe_queue(cl_command_queue queue, cl_uint query, std::size_t capacity, void* into,
                      std::size_t* needed) {
    const Reply reply{capacity, into, needed};
    return query == CL_QUEUE_CONTEXT      ? reply.value(as<Queue>(queue).context)
           : query == CL_QUEUE_DEVICE     ? reply.value(the_device())
           : query == CL_QUEUE_PROPERTIES ? reply.value(as<Queue>(queue).properties)
                                          : CL_INVALID_VALUE;
}

cl_int describe_context(cl_context /*context*/, cl_uint query, std::size_t capacity, void* into,
                        std::size_t* needed) {
    const Reply reply{capacity, into, needed};
    return query == CL_CONTEXT_DEVICES       ? reply.value(the_device())
           : query == CL_CONTEXT_NUM_DEVICES ? reply.value(cl_uint{1})
                                             : CL_INVALID_VALUE;
}

cl_int describe_event(cl_event /*event*/, cl_uint query, std::size_t capacity, void* into,
                      std::size_t* needed) {
    return Reply{capacity, into, needed}.value<cl_int>(
        query == CL_EVENT_COMMAND_TYPE ? CL_COMMAND_NDRANGE_KERNEL : CL_COMPLETE);
}

template <typename... Arguments>
cl_int wait(Arguments... /*arguments*/) {
    trace::wait();
    return CL_SUCCESS;
}

void add_queue_calls(cl_icd_dispatch& table) {
    // The process has few contexts, and they stay.
    table.clCreateContext = [](auto, auto, auto, auto, auto, cl_int* status) {
        return created<cl_context>(new Object, status);
    };
    table.clRetainContext = table.clReleaseContext = succeed;
    table.clGetContextInfo = describe_context;

    table.clCreateCommandQueueWithProperties = make_queue;
    table.clCreateCommandQueue = [](cl_context context, cl_device_id, cl_command_queue_properties properties,
                                    cl_int* status) {
        return created<cl_command_queue>(new Queue{{}, context, properties}, status);
    };
    table.clRetainCommandQueue = retain;
    table.clReleaseCommandQueue = release<Queue>;
    table.clGetCommandQueueInfo = describe_queue;
    table.clFlush = succeed;
    table.clFinish = wait;
    table.clEnqueueBarrierWithWaitList = table.clEnqueueMarkerWithWaitList =
        [](auto, auto, auto, cl_event* event) { return completed(event); };

    table.clCreateUserEvent = [](cl_context, cl_int* status) {
        return created<cl_event>(new Object, status);
    };
    table.clRetainEvent = retain;
    table.clReleaseEvent = release<Object>;
    table.clSetUserEventStatus = succeed;
    table.clWaitForEvents = wait;
    table.clGetEventInfo = describe_event;
    table.clGetEventProfilingInfo = [](auto, auto, std::size_t capacity, void* into, std::size_t* needed) {
        return Reply{capacity, into, needed}.value(cl_ulong{0});
    };
    table.clSetEventCallback = [](cl_event event, cl_int, auto notify, void* data) {
        notify(event, CL_COMPLETE, data);
        return CL_SUCCESS;
    };
}

}  // namespace

const cl_icd_dispatch* dispatch() {
    static const cl_icd_dispatch filled = [] {
        cl_icd_dispatch table{};
        add_device_calls(table);
        add_queue_calls(table);
        add_memory_calls(table);
        add_program_calls(table);
        table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) {
            return unified_memory_call(name);
        };
        return table;
    }();
    return &filled;
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace ggml_openvino::opencl

// NOLINTNEXTLINE(readability-identifier-naming): the loader looks for this name.
extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* func_name) {
    const cl_icd_dispatch& table = *ggml_openvino::opencl::dispatch();
    const std::string_view name = func_name;
    return name == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(table.clGetPlatformIDs)
           : name == "clGetPlatformInfo"    ? reinterpret_cast<void*>(table.clGetPlatformInfo)
                                            : nullptr;
}
