add_layer(target-cpu)
target_link_libraries(target-cpu PUBLIC runtime PRIVATE openvino::runtime openvino::threading nlohmann_json::nlohmann_json)
target_precompile_headers(target-cpu PRIVATE <openvino/op/op.hpp> <openvino/op/parameter.hpp> <fmt/format.h>)
