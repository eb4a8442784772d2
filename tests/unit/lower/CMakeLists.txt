add_suite(lower
    SOURCES
        elementwise_cases.cpp
        fusion_test.cpp
        image_cases.cpp
        layer_cases.cpp
        matrix_cases.cpp
        meaning_test.cpp
        model_test.cpp
        movement_cases.cpp
        placement_cases.cpp
        proof_test.cpp
        recurrent_cases.cpp
        reduction_cases.cpp
        rules_test.cpp
        stash_test.cpp
    LIBRARIES rig runtime openvino::runtime
)
add_dependencies(test-lower ggml-openvino-plugin)
add_targets(lower Rules.*:*BadIds.*:BadSizes.*)
