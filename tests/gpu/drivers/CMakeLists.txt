# Two OpenCL libraries that let OpenVINO's GPU plugin run with no GPU.
find_path(OPENCL_INCLUDE_DIR CL/cl_layer.h REQUIRED)

add_library(mock-gpu MODULE mock/device.cpp mock/driver.cpp mock/memory.cpp mock/programs.cpp mock/trace.cpp)
add_library(cpu-as-gpu MODULE cpu_as_gpu.cpp)
foreach(driver mock-gpu cpu-as-gpu)
    target_include_directories(${driver} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_include_directories(${driver} SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
    target_compile_definitions(${driver} PRIVATE CL_TARGET_OPENCL_VERSION=300)
    # The loader exports the names that a driver must define too.
    target_link_options(${driver} PRIVATE LINKER:-Bsymbolic)
endforeach()
