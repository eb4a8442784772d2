add_suite(lower
    SOURCES
        elementwise_cases.cpp
        extremes_test.cpp
        image_cases.cpp
        kernel_cases_test.cpp
        layer_cases.cpp
        matrix_cases.cpp
        meaning_test.cpp
        movement_cases.cpp
        placement_cases.cpp
        proof_test.cpp
        recurrent_cases.cpp
        reduction_cases.cpp
        rules_test.cpp
    LIBRARIES rig targets target-cpu openvino::runtime
)
add_dependencies(test-lower ggml-openvino-plugin)
add_targets(lower Rules.*:*BadIds.*:BadSizes.*:Extremes*)
