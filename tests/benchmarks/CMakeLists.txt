# The hint serves a build whose prefix path names the user's own libraries.
find_package(benchmark REQUIRED HINTS ${PROJECT_SOURCE_DIR}/.deps/google-benchmark)

add_executable(bench-kernels kernels.cpp)
target_link_libraries(bench-kernels PRIVATE kernel-tensors benchmark::benchmark fmt::fmt-header-only)

# This defines what two of the kernels' sources do, so the linker leaves those in their archive.
add_library(recorder MODULE recorder.cpp $<TARGET_OBJECTS:ggml-openvino-plugin>)
target_link_libraries(recorder PRIVATE targets kernels)
target_link_options(recorder PRIVATE LINKER:-z,nodelete)
