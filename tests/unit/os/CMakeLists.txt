add_suite(os SOURCES memory_test.cpp LIBRARIES os)
