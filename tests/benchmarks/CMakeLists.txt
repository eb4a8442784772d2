# The hint serves a build whose prefix path names the user's own libraries.
find_package(benchmark REQUIRED HINTS ${PROJECT_SOURCE_DIR}/.deps/google-benchmark)

add_executable(bench-kernels kernels.cpp)
target_link_libraries(bench-kernels PRIVATE kernel-tensors benchmark::benchmark fmt::fmt-header-only)
