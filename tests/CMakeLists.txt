find_package(GTest REQUIRED)

# add_suite(NAME SOURCES ... LIBRARIES ...) builds test-NAME and registers it with CTest.
function(add_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "SOURCES;LIBRARIES")
    add_executable(test-${name} ${suite_SOURCES})
    target_include_directories(test-${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(test-${name} PRIVATE ${suite_LIBRARIES} GTest::gmock_main)
    add_test(NAME ${name} COMMAND test-${name} --gtest_brief=1)
endfunction()

# add_targets(SUITE FILTER [NAME]) runs those tests of a suite again on the device targets, as NAME-TARGET.
function(add_targets suite filter)
    set(names ${ARGN} ${suite})
    list(GET names 0 name)
    foreach(target portable static)
        add_test(NAME ${name}-${target} COMMAND test-${suite} --gtest_brief=1 --gtest_filter=${filter})
        set_tests_properties(${name}-${target} PROPERTIES ENVIRONMENT GGML_OPENVINO_TARGET=${target})
    endforeach()
endfunction()

add_subdirectory(rig)
foreach(folder os base host graph kernels store lower runtime targets backend cli)
    add_subdirectory(unit/${folder})
endforeach()
add_subdirectory(fuzz)
add_subdirectory(gpu/drivers)
add_subdirectory(inventory)
add_subdirectory(stand_in)
