#pragma once

// A mock OpenCL driver. It describes one of Intel's GPUs, keeps memory and runs no kernel, so OpenVINO's GPU
// plugin makes the choices that it would make on that hardware. Results mean nothing, and the trace tells
// what was asked.
//
//     MOCK_GPU          b580, a770, lnl or mtl
//     MOCK_GPU_TRACE    the file for the trace
//     MOCK_GPU_MIB      the device's memory, in place of its true size
//     MOCK_GPU_DRIVER   the driver's version
//     MOCK_GPU_FAULT    a kernel with this in its name gives NaN, as do all that follow it until the next
//     wait

#include <atomic>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "gpu/drivers/opencl.h"

namespace ggml_openvino::opencl {

const cl_icd_dispatch* dispatch();

// Each file fills in its part of that table.
void add_device_calls(cl_icd_dispatch& table);
void add_memory_calls(cl_icd_dispatch& table);
void add_program_calls(cl_icd_dispatch& table);

/// Null for any other name.
void* unified_memory_call(std::string_view name);
cl_int set_pointer_argument(cl_kernel kernel, cl_uint index, void* pointer);

/// From there to the end of the allocation.
std::span<std::byte> allocation_from(void* pointer);

cl_platform_id the_platform();
cl_device_id the_device();

/// Empty if the variable is not set.
std::string variable(const char* name);

/// The loader finds a driver's calls through the first word of each of its objects.
struct Object {
    const cl_icd_dispatch* calls = dispatch();
    std::atomic<int> references = 1;
};

template <typename Kind, typename Handle>
Kind& as(Handle handle) {
    return *reinterpret_cast<Kind*>(handle);
}

template <typename Handle, typename Kind>
Handle created(Kind* object, cl_int* status) {
    if (status != nullptr) {
        *status = CL_SUCCESS;
    }
    return reinterpret_cast<Handle>(object);
}

template <typename Handle>
cl_int retain(Handle handle) {
    ++as<Object>(handle).references;
    return CL_SUCCESS;
}

template <typename Kind, typename Handle>
cl_int release(Handle handle) {
    if (--as<Kind>(handle).references == 0) {
        delete &as<Kind>(handle);
    }
    return CL_SUCCESS;
}

/// Stands for any call that has nothing to do.
template <typename... Arguments>
cl_int succeed(Arguments... /*arguments*/) {
    return CL_SUCCESS;
}

/// Every command is complete as soon as it is enqueued.
inline cl_int completed(cl_event* event) {
    if (event != nullptr) {
        *event = created<cl_event>(new Object, nullptr);
    }
    return CL_SUCCESS;
}

}  // namespace ggml_openvino::opencl
