// An OpenCL layer that shows Intel's CPU runtime as a Meteor Lake GPU. OpenVINO's GPU plugin then runs its
// real kernels, in f16 and with unified memory, though very slowly.

#include <CL/cl_layer.h>

#include <algorithm>
#include <array>
#include <string>

#include "gpu/drivers/opencl.h"

namespace ggml_openvino::opencl {
namespace {

const cl_icd_dispatch* runtime = nullptr;

// A GPU cuts a work-group into sub-groups in linear order, and the CPU runtime only along axis 0. So groups
// are launched as lines, with their true width and height in two offsets, from which a kernel works out the
// rest.
constexpr std::string_view prelude = R"(
#define LAYER_FUNCTION static inline __attribute__((always_inline)) size_t
LAYER_FUNCTION layer_size(uint axis) {
    const size_t width = get_global_offset(1), height = get_global_offset(2);
    return axis == 0 ? width : axis == 1 ? height : get_local_size(0) / (width * height);
}
LAYER_FUNCTION layer_id(uint axis) {
    const uint width = get_global_offset(1), height = get_global_offset(2), place = get_local_id(0);
    return axis == 0 ? place % width : axis == 1 ? place / width % height : place / (width * height);
}
#define get_local_size(axis) layer_size(axis)
#define get_local_id(axis) layer_id(axis)
#define get_global_size(axis) (get_num_groups(axis) * layer_size(axis))
#define get_global_id(axis) (get_group_id(axis) * layer_size(axis) + layer_id(axis))
#define reqd_work_group_size(x, y, z) reqd_work_group_size((x) * (y) * (z), 1, 1)

// The RMS kernel squares negative numbers with this, which only a GPU allows.
#define native_powr(base, exponent) pow(fabs(base), (float)(exponent))
)";

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const std::size_t* /*offsets*/,
              const std::size_t* global, const std::size_t* local, cl_uint count, const cl_event* awaited,
              cl_event* event) {
    std::array<std::size_t, 3> group{1, 1, 1};
    std::array<std::size_t, 3> items{1, 1, 1};
    for (cl_uint axis = 0; axis < axes; ++axis) {
        group.at(axis) = local != nullptr ? local[axis] : 1;
        items.at(axis) = global[axis] / group.at(axis);
    }
    const std::array<std::size_t, 3> offsets{0, group[0], group[1]};
    const std::array<std::size_t, 3> line{group[0] * group[1] * group[2], 1, 1};
    items[0] *= line[0];
    return runtime->clEnqueueNDRangeKernel(queue, kernel, 3, offsets.data(), items.data(), line.data(), count,
                                           awaited, event);
}

cl_program from_source(cl_context context, cl_uint count, const char** pieces, const std::size_t* lengths,
                       cl_int* status) {
    const std::string source = std::string(prelude) + joined_source(count, pieces, lengths);
    const char* text = source.c_str();
    return runtime->clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

/// Optimizing would take far longer than running.
cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* given,
             void (*notify)(cl_program, void*), void* data) {
    std::string options = std::string(given != nullptr ? given : "") + " -cl-opt-disable";
    constexpr std::string_view for_gpus = "-cl-intel-256-GRF-per-thread";
    if (const std::size_t at = options.find(for_gpus); at != std::string::npos) {
        options.erase(at, for_gpus.size());
    }
    return runtime->clBuildProgram(program, count, devices, options.c_str(), notify, data);
}

cl_int describe(cl_device_id device, cl_device_info query, std::size_t capacity, void* into,
                std::size_t* needed) {
    const Reply reply{capacity, into, needed};
    if (const std::optional<cl_int> status = meteor_lake.attribute(query, reply)) {
        return *status;
    }
    switch (query) {
        case CL_DEVICE_TYPE:
            return reply.value<cl_device_type>(CL_DEVICE_TYPE_GPU);
        case CL_DEVICE_MAX_WORK_GROUP_SIZE:
            return reply.value<std::size_t>(512);
        case CL_DEVICE_LOCAL_MEM_SIZE:
            return reply.value<cl_ulong>(65536);
        case CL_DEVICE_EXTENSIONS: {
            std::array<char, 16384> own{};
            runtime->clGetDeviceInfo(device, query, own.size() - 1, own.data(), nullptr);
            return reply.text(std::string(own.data()) + " cl_intel_device_attribute_query");
        }
        default:
            return runtime->clGetDeviceInfo(device, query, capacity, into, needed);
    }
}

clDeviceMemAllocINTEL_fn allocate_on_device = nullptr;

/// A GPU maps whole pages of 64 KiB, and the plugin's tiled matmul reads past the end of some buffers.
void* allocate_pages(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                     std::size_t size, cl_uint alignment, cl_int* status) {
    constexpr std::size_t page = 65536;
    return allocate_on_device(context, device, properties, (size + page - 1) / page * page, alignment,
                              status);
}

void* find_extension(cl_platform_id platform, const char* name) {
    void* const function = runtime->clGetExtensionFunctionAddressForPlatform(platform, name);
    if (std::string_view(name) != "clDeviceMemAllocINTEL") {
        return function;
    }
    allocate_on_device = reinterpret_cast<clDeviceMemAllocINTEL_fn>(function);
    return reinterpret_cast<void*>(allocate_pages);
}

cl_icd_dispatch layered() {
    cl_icd_dispatch table = *runtime;
    table.clGetDeviceIDs = [](cl_platform_id platform, cl_device_type, cl_uint capacity, cl_device_id* into,
                              cl_uint* count) {
        return runtime->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, capacity, into, count);
    };
    table.clGetDeviceInfo = describe;
    table.clGetExtensionFunctionAddressForPlatform = find_extension;
    table.clCreateProgramWithSource = from_source;
    table.clBuildProgram = build;
    table.clEnqueueNDRangeKernel = launch;
    // The runtime forgets a program that only its kernels hold.
    table.clReleaseProgram = [](cl_program) { return CL_SUCCESS; };
    return table;
}

}  // namespace
}  // namespace ggml_openvino::opencl

// NOLINTBEGIN(readability-identifier-naming): the loader looks for these names.

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info param_name,
                                                                std::size_t param_value_size,
                                                                void* param_value,
                                                                std::size_t* param_value_size_ret) {
    const ggml_openvino::opencl::Reply reply{param_value_size, param_value, param_value_size_ret};
    return param_name == CL_LAYER_API_VERSION ? reply.value<cl_layer_api_version>(CL_LAYER_API_VERSION_100)
                                              : CL_INVALID_VALUE;
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint num_entries,
                                                             const cl_icd_dispatch* target_dispatch,
                                                             cl_uint* num_entries_ret,
                                                             const cl_icd_dispatch** layer_dispatch_ret) {
    ggml_openvino::opencl::runtime = target_dispatch;
    static const cl_icd_dispatch table = ggml_openvino::opencl::layered();
    *num_entries_ret = std::min<cl_uint>(num_entries, sizeof table / sizeof(void*));
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}

// NOLINTEND(readability-identifier-naming)
