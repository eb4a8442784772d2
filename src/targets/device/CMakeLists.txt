add_layer(target-device)
target_link_libraries(target-device PUBLIC runtime PRIVATE openvino::runtime openvino::threading)
target_precompile_headers(target-device PRIVATE <openvino/op/op.hpp> <openvino/runtime/infer_request.hpp> <fmt/format.h>)
