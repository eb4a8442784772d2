add_suite(cli SOURCES bench_test.cpp cache_test.cpp drivers_test.cpp logits_test.cpp LIBRARIES cli)
target_compile_definitions(test-cli PRIVATE COMMAND_PATH="$<TARGET_FILE:ggml-openvino>")
add_dependencies(test-cli ggml-openvino)
