# It links no OpenVINO, so that `doctor` can say when that is missing.
add_layer(cli EXCEPT cache.cpp main.cpp)
target_link_libraries(cli PUBLIC store os-command nlohmann_json::nlohmann_json)
target_compile_definitions(cli PUBLIC GGML_OPENVINO_VERSION="${PROJECT_VERSION}")
set_source_files_properties(openvino_release.cpp PROPERTIES COMPILE_DEFINITIONS NEEDED_OPENVINO="${OpenVINO_VERSION}")

add_executable(ggml-openvino cache.cpp main.cpp)
target_link_libraries(ggml-openvino PRIVATE cli CLI11::CLI11)
add_dependencies(ggml-openvino ggml-openvino-preload ggml-openvino-preload-1)
