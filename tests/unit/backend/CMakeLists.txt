add_suite(backend SOURCES plugin_test.cpp LIBRARIES rig)
add_dependencies(test-backend ggml-openvino-plugin)
