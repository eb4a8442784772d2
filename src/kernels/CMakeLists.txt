add_library(kernels STATIC
    attention.cpp
    codec.cpp
    convert.cpp
    delta_net.cpp
    format.cpp
    ids.cpp
    machine.cpp
    product.cpp
    reference.cpp
    rows.cpp
)
target_link_libraries(kernels PRIVATE base)

# The encoders match ggml bit for bit only if every product is rounded before it is added to.
set_source_files_properties(codec.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

# Lets the compiler vectorize sums where a pragma allows it. No OpenMP runtime is linked.
set_source_files_properties(delta_net.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
