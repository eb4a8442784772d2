add_suite(graph SOURCES assumptions_test.cpp buckets_test.cpp capture_test.cpp use_lists_test.cpp LIBRARIES rig graph)
