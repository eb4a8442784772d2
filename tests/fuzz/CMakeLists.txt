# Needs Clang's libFuzzer. With any compiler, test-store runs the same body over seeded mutations.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_executable(fuzz-entry EXCLUDE_FROM_ALL entry_fuzzer.cpp ${PROJECT_SOURCE_DIR}/src/store/entry.cpp)
    target_compile_options(fuzz-entry PRIVATE -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_compile_definitions(fuzz-entry PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(fuzz-entry PRIVATE -fsanitize=fuzzer,address,undefined)
    target_link_libraries(fuzz-entry PRIVATE base)
endif()
