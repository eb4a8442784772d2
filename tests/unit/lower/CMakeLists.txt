add_suite(lower
    SOURCES elementwise_cases.cpp layer_cases.cpp model_test.cpp movement_cases.cpp rules_test.cpp
    LIBRARIES rig lower openvino::runtime
)
add_dependencies(test-lower ggml-openvino-plugin)
