add_layer(lower)
target_link_libraries(lower PUBLIC graph formats PRIVATE openvino::runtime)
target_precompile_headers(lower PRIVATE <openvino/op/op.hpp> <openvino/op/parameter.hpp> <fmt/format.h>)
