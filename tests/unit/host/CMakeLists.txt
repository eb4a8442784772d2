add_suite(host SOURCES abi_test.cpp LIBRARIES rig)
