add_library(ggml-openvino-plugin MODULE boundary.cpp buffer.cpp device.cpp engine.cpp idle.cpp inquiries.cpp registry.cpp stream.cpp)
set_target_properties(ggml-openvino-plugin PROPERTIES OUTPUT_NAME ggml-openvino)
target_link_libraries(ggml-openvino-plugin PRIVATE runtime)

# OpenVINO's threads run our code until the process ends, so the library may never be unloaded.
target_link_options(ggml-openvino-plugin PRIVATE LINKER:-z,nodelete)
