# All that the preloaded library uses. It enters every process under `run`, so it may need nothing but libc.
add_library(os-bare STATIC library.cpp standard_streams.cpp)
target_compile_options(os-bare PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_libraries(os-bare PRIVATE ${CMAKE_DL_LIBS})

add_layer(os EXCEPT library.cpp standard_streams.cpp child_process.cpp local_http.cpp)
target_link_libraries(os PUBLIC os-bare PRIVATE fmt::fmt-header-only CpuFeatures::cpu_features)
target_link_options(os INTERFACE LINKER:--build-id=sha1 LINKER:--exclude-libs,libcpu_features.a)

# What only the command uses.
add_library(os-command STATIC child_process.cpp local_http.cpp)
target_link_libraries(os-command PUBLIC os PRIVATE boost-headers Threads::Threads)
