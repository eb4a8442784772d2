add_suite(host SOURCES abi_test.cpp version_test.cpp LIBRARIES rig)
