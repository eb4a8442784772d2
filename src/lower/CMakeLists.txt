add_library(lower STATIC
    axes.cpp
    by_value.cpp
    call.cpp
    constants.cpp
    feeds.cpp
    group.cpp
    in_place.cpp
    kernel_op.cpp
    kernel_table.cpp
    lowering.cpp
    pairing.cpp
    ports.cpp
    rotation.cpp
    rounding.cpp
    rule.cpp
    scan.cpp
    sizes.cpp
    value.cpp
    rules/activation.cpp
    rules/arithmetic.cpp
    rules/attention.cpp
    rules/convolution.cpp
    rules/generation.cpp
    rules/matrix.cpp
    rules/movement.cpp
    rules/placement.cpp
    rules/product.cpp
    rules/recurrent.cpp
    rules/reduction.cpp
    rules/resampling.cpp
    rules/residual.cpp
    rules/rope.cpp
    rules/selection.cpp
)
target_link_libraries(lower PUBLIC graph kernels PRIVATE openvino::runtime openvino::threading nlohmann_json::nlohmann_json)
target_precompile_headers(lower PRIVATE <openvino/op/op.hpp> <openvino/op/parameter.hpp> <fmt/format.h>)
