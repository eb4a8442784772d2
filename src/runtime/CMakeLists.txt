add_layer(runtime)
target_link_libraries(runtime PUBLIC kernels lower store PRIVATE openvino::runtime nlohmann_json::nlohmann_json)
target_precompile_headers(runtime PRIVATE <openvino/runtime/infer_request.hpp> <fmt/format.h>)
