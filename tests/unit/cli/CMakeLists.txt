add_suite(cli SOURCES cache_test.cpp LIBRARIES store nlohmann_json::nlohmann_json)
target_compile_definitions(test-cli PRIVATE COMMAND_PATH="$<TARGET_FILE:ggml-openvino>")
add_dependencies(test-cli ggml-openvino)
