add_suite(targets
    SOURCES arena_test.cpp cpu_fusion_test.cpp device_fusion_test.cpp device_memory_test.cpp
        gpu_forms_test.cpp rounding_test.cpp tiles_test.cpp write_tracker_test.cpp
    LIBRARIES rig targets target-cpu target-device openvino::runtime
)
