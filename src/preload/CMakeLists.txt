add_library(ggml-openvino-preload MODULE preload.cpp)
set_target_properties(ggml-openvino-preload PROPERTIES PREFIX "")
target_link_libraries(ggml-openvino-preload PRIVATE os-bare)

# It enters every process under `run`, so it needs nothing but libc: a host may bring a newer libstdc++.
target_compile_options(ggml-openvino-preload PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(ggml-openvino-preload PRIVATE -fno-sanitize=all LINKER:--as-needed)

# Under the in-tree backend's name, it keeps the loader from looking for that library and its OpenVINO.
target_link_options(ggml-openvino-preload PRIVATE LINKER:-soname,libggml-openvino.so.0)
