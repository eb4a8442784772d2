add_suite(backend SOURCES plugin_test.cpp LIBRARIES rig)
add_dependencies(test-backend ggml-openvino-plugin)
add_targets(backend Refusals.*State*)

add_executable(late-free late_free.cpp)
target_include_directories(late-free PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(late-free PRIVATE rig)
add_dependencies(late-free ggml-openvino-plugin)
