add_library(lower STATIC
    call.cpp
    group.cpp
    kernel_op.cpp
    kernel_table.cpp
    lowering.cpp
    ports.cpp
    rotation.cpp
    rule.cpp
    sizes.cpp
    value.cpp
    rules/activation.cpp
    rules/arithmetic.cpp
    rules/attention.cpp
    rules/movement.cpp
    rules/product.cpp
    rules/recurrent.cpp
    rules/reduction.cpp
    rules/rope.cpp
)
target_link_libraries(lower PUBLIC graph kernels PRIVATE openvino::runtime openvino::threading nlohmann_json::nlohmann_json)
target_precompile_headers(lower PRIVATE <openvino/op/op.hpp> <openvino/op/parameter.hpp> <fmt/format.h>)
