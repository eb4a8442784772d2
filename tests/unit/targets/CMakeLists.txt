add_suite(targets
    SOURCES arena_test.cpp cpu_fusion_test.cpp device_fusion_test.cpp write_tracker_test.cpp
    LIBRARIES rig target-cpu target-device openvino::runtime
)
