add_suite(lower
    SOURCES elementwise_cases.cpp layer_cases.cpp movement_cases.cpp rules_test.cpp
    LIBRARIES rig lower
)
add_dependencies(test-lower ggml-openvino-plugin)
