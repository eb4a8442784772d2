add_executable(ggml-openvino cache.cpp main.cpp survey.cpp)
target_compile_definitions(ggml-openvino PRIVATE GGML_OPENVINO_VERSION="${PROJECT_VERSION}")
target_link_libraries(ggml-openvino PRIVATE store CLI11::CLI11 nlohmann_json::nlohmann_json)
