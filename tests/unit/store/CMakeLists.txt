add_suite(store
    SOURCES entry_test.cpp folder_test.cpp key_test.cpp lock_test.cpp store_test.cpp ../../fuzz/entry_fuzzer.cpp
    LIBRARIES store)
