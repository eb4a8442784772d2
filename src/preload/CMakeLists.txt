# Under the in-tree backend's name, a preloaded library keeps the loader from looking for that backend and its
# OpenVINO. The name ends in ggml's major version, and a library has only one name.
function(add_preload target major source)
    add_library(${target} MODULE ${source})
    set_target_properties(${target} PROPERTIES PREFIX "")
    target_link_libraries(${target} PRIVATE os-bare)
    target_link_options(${target} PRIVATE LINKER:-soname,libggml-openvino.so.${major})

    # It enters every process under `run`, so it needs nothing but libc: a host may bring a newer libstdc++.
    target_compile_options(${target} PRIVATE -fno-exceptions -fno-sanitize=all)
    target_link_options(${target} PRIVATE -fno-sanitize=all LINKER:--as-needed)
endfunction()

add_preload(ggml-openvino-preload 0 preload.cpp)
add_preload(ggml-openvino-preload-1 1 alias.cpp)
