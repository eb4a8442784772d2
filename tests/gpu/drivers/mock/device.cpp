// The one platform and its one device, which answer what OpenVINO and oneDNN ask.

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "gpu/drivers/mock/driver.h"

namespace ggml_openvino::opencl {
namespace {

const Gpu& gpu() {
    const std::string nickname = variable("MOCK_GPU");
    const auto* found = std::ranges::find(gpus, nickname, &Gpu::nickname);
    if (found == gpus.end()) {
        throw std::invalid_argument("MOCK_GPU is '" + nickname + "', and must be b580, a770, lnl or mtl");
    }
    return *found;
}

std::string extensions() {
    std::string list =
        "cl_khr_icd cl_khr_fp16 cl_khr_fp64 cl_khr_subgroups cl_khr_pci_bus_info cl_khr_integer_dot_product "
        "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "
        "cl_khr_local_int32_base_atomics "
        "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_ext_float_atomics "
        "cl_intel_subgroups "
        "cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long "
        "cl_intel_required_subgroup_size "
        "cl_intel_subgroup_local_block_io cl_intel_dot_accumulate cl_intel_unified_shared_memory "
        "cl_intel_device_attribute_query ";
    if (gpu().matrix_engines) {
        list +=
            "cl_intel_subgroup_matrix_multiply_accumulate cl_intel_subgroup_split_matrix_multiply_accumulate "
            "cl_intel_bfloat16_conversions ";
    }
    return gpu().is_xe2() ? list + "cl_intel_subgroup_2d_block_io " : list;
}

cl_ulong memory_size() {
    const std::string chosen = variable("MOCK_GPU_MIB");
    return chosen.empty() ? gpu().gibibytes << 30U : std::stoull(chosen) << 20U;
}

cl_int describe_platform(cl_platform_id /*platform*/, cl_uint query, std::size_t capacity, void* into,
                         std::size_t* needed) {
    const Reply reply{capacity, into, needed};
    switch (query) {
        case CL_PLATFORM_NAME:
            return reply.text("Intel(R) OpenCL Graphics");
        case CL_PLATFORM_VENDOR:
            return reply.text("Intel(R) Corporation");
        case CL_PLATFORM_VERSION:
            return reply.text("OpenCL 3.0 ");
        case CL_PLATFORM_PROFILE:
            return reply.text("FULL_PROFILE");
        case CL_PLATFORM_EXTENSIONS:
            return reply.text(extensions());
        case CL_PLATFORM_ICD_SUFFIX_KHR:
            return reply.text("INTEL");
        default:
            return CL_INVALID_VALUE;
    }
}

std::optional<std::string> text_about(cl_uint query) {
    switch (query) {
        case CL_DEVICE_NAME:
            return std::string(gpu().name);
        case CL_DEVICE_VENDOR:
            return "Intel(R) Corporation";
        case CL_DEVICE_VERSION:
            return "OpenCL 3.0 NEO ";
        case CL_DEVICE_OPENCL_C_VERSION:
            return "OpenCL C 1.2 ";
        case CL_DEVICE_EXTENSIONS:
            return extensions();
        case CL_DRIVER_VERSION:
            return variable("MOCK_GPU_DRIVER").empty() ? "26.18.38308.1" : variable("MOCK_GPU_DRIVER");
        default:
            return std::nullopt;
    }
}

std::optional<cl_uint> word_about(cl_uint query) {
    switch (query) {
        case CL_DEVICE_VENDOR_ID:
            return 0x8086;
        case CL_DEVICE_AVAILABLE:
        case CL_DEVICE_IMAGE_SUPPORT:
        case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
        case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
            return CL_TRUE;
        case CL_DEVICE_HOST_UNIFIED_MEMORY:
            return gpu().integrated ? CL_TRUE : CL_FALSE;
        case CL_DEVICE_MAX_COMPUTE_UNITS:
            return gpu().slices * gpu().cores_per_slice * gpu().engines_per_core;
        case CL_DEVICE_MAX_CLOCK_FREQUENCY:
            return 2400;
        case CL_DEVICE_ADDRESS_BITS:
        case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
            return 64;
        case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
            return 1024;
        case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
            return 3;
        case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
            return 0;
        default:
            return std::nullopt;
    }
}

std::optional<cl_ulong> long_about(cl_uint query) {
    switch (query) {
        case CL_DEVICE_TYPE:
            return CL_DEVICE_TYPE_GPU;
        case CL_DEVICE_GLOBAL_MEM_SIZE:
        case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
            return memory_size();
        case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
            return 16U << 20U;
        case CL_DEVICE_LOCAL_MEM_SIZE:
            return gpu().is_xe2() ? 131072 : 65536;
        case CL_DEVICE_MAX_WORK_GROUP_SIZE:
            return 1024;
        case CL_DEVICE_MAX_PARAMETER_SIZE:
            return 2048;
        case CL_DEVICE_IMAGE2D_MAX_WIDTH:
        case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
            return 16384;
        case CL_DEVICE_HALF_FP_CONFIG:
        case CL_DEVICE_SINGLE_FP_CONFIG:
        case CL_DEVICE_DOUBLE_FP_CONFIG:
            return CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
                   CL_FP_ROUND_TO_INF | CL_FP_FMA;
        case CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT:
        case CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT:
        case CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT:
            return 0x70007;  // Loads, stores, sums and extremes, in global and in local memory.
        case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:  // NOLINT(bugprone-branch-clone): other flags, by chance
                                                  // equal.
            return CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
        case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
        case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
        case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
            return CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;
        case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
        case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
        case CL_DEVICE_PARENT_DEVICE:
        case CL_DEVICE_PARTITION_PROPERTIES:
        case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
            return 0;
        default:
            return std::nullopt;
    }
}

cl_int describe_device(cl_device_id /*device*/, cl_uint query, std::size_t capacity, void* into,
                       std::size_t* needed) {
    const Reply reply{capacity, into, needed};
    if (const auto text = text_about(query)) {
        return reply.text(*text);
    }
    if (const auto word = word_about(query)) {
        return reply.value(*word);
    }
    if (const auto number = long_about(query)) {
        return reply.value(*number);
    }
    using Three = std::array<std::size_t, 3>;
    switch (query) {
        case CL_DEVICE_PLATFORM:
            return reply.value(the_platform());
        case CL_DEVICE_MAX_WORK_ITEM_SIZES:
            return reply.value(Three{1024, 1024, 1024});
        case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
            return gpu().is_xe2() ? reply.value(std::array<std::size_t, 2>{16, 32})
                                  : reply.value(Three{8, 16, 32});
        case CL_DEVICE_PCI_BUS_INFO_KHR:
            return reply.value(gpu().integrated ? cl_device_pci_bus_info_khr{0, 0, 2, 0}
                                                : cl_device_pci_bus_info_khr{0, 3, 0, 0});
        default:
            return gpu().attribute(query, reply).value_or(CL_INVALID_VALUE);
    }
}

template <typename Handle>
cl_int list_only(Handle only, Handle* into, cl_uint* count) {
    if (into != nullptr) {
        *into = only;
    }
    if (count != nullptr) {
        *count = 1;
    }
    return CL_SUCCESS;
}

}  // namespace

cl_platform_id the_platform() {
    static Object platform;
    return created<cl_platform_id>(&platform, nullptr);
}

cl_device_id the_device() {
    static Object device;
    return created<cl_device_id>(&device, nullptr);
}

void add_device_calls(cl_icd_dispatch& table) {
    table.clGetPlatformIDs = [](cl_uint, cl_platform_id* into, cl_uint* count) {
        return list_only(the_platform(), into, count);
    };
    table.clGetPlatformInfo = describe_platform;
    table.clGetDeviceIDs = [](cl_platform_id, cl_device_type type, cl_uint, cl_device_id* into,
                              cl_uint* count) {
        return (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) != 0
                   ? list_only(the_device(), into, count)
                   : CL_DEVICE_NOT_FOUND;
    };
    table.clGetDeviceInfo = describe_device;
    table.clRetainDevice = table.clReleaseDevice = succeed;
    table.clGetDeviceAndHostTimer = [](cl_device_id, cl_ulong* on_device, cl_ulong* on_host) {
        *on_device = *on_host = 0;
        return CL_SUCCESS;
    };
}

}  // namespace ggml_openvino::opencl
