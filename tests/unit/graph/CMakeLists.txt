add_suite(graph SOURCES assumptions_test.cpp buckets_test.cpp capture_test.cpp LIBRARIES rig graph)
