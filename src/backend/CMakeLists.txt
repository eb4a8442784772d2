# Apart from the plug-in, so that the tests of the runtime pick their target in the same way.
add_library(targets STATIC targets.cpp)
target_link_libraries(targets PUBLIC runtime PRIVATE target-cpu target-device)

add_layer(ggml-openvino-plugin MODULE EXCEPT targets.cpp)
set_target_properties(ggml-openvino-plugin PROPERTIES OUTPUT_NAME ggml-openvino)
target_link_libraries(ggml-openvino-plugin PRIVATE targets)

# OpenVINO's threads run our code until the process ends, so the library may never be unloaded.
target_link_options(ggml-openvino-plugin PRIVATE LINKER:-z,nodelete)
