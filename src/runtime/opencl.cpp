// OpenCL's loader is found at run time, where the GPU plugin has loaded it. Linking it would make those who
// have only a CPU install it too.

#include "runtime/opencl.h"

#include <openvino/runtime/intel_gpu/remote_properties.hpp>
#include <openvino/runtime/remote_context.hpp>

#include <array>
#include <cstddef>

#include "os/library.h"

namespace ggml_openvino::runtime {
namespace {

using GetInfo = int(void* object, unsigned name, std::size_t size, void* value, std::size_t* needed);

constexpr unsigned context_devices = 0x1081;
constexpr unsigned driver_version = 0x102d;

}  // namespace

std::string opencl_driver_version(const ov::RemoteContext& context) {
    using namespace ov::intel_gpu;
    const ov::AnyMap params = context.get_params();
    const os::Library loader = os::Library::open("libOpenCL.so.1");
    if (!loader || params.at(context_type.name()).as<ContextType>() != ContextType::OCL) {
        return {};
    }
    std::array<void*, 16> devices{};
    std::array<char, 256> version{};
    if (loader.find<GetInfo>("clGetContextInfo")(params.at(ocl_context.name()).as<gpu_handle_param>(),
                                                 context_devices, sizeof devices,
                                                 static_cast<void*>(devices.data()), nullptr) == 0) {
        loader.find<GetInfo>("clGetDeviceInfo")(devices[0], driver_version, version.size() - 1,
                                                version.data(), nullptr);
    }
    return version.data();
}

}  // namespace ggml_openvino::runtime
