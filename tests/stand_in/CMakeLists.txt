# Hosts that cannot be installed. They are the real ggml behind a library that changes one thing about it, and they
# know ggml's headers and none of ours.
set(CMAKE_CXX_VISIBILITY_PRESET default)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
set_directory_properties(PROPERTIES INCLUDE_DIRECTORIES "")

add_library(stand-in-ggml SHARED changes.cpp)
target_link_libraries(stand-in-ggml PUBLIC stock-ggml PRIVATE ${CMAKE_DL_LIBS})
target_link_options(stand-in-ggml PRIVATE LINKER:--no-as-needed)

add_executable(stand-in main.cpp)
target_link_libraries(stand-in PRIVATE stand-in-ggml)

add_library(stand-in-gpu MODULE gpu.cpp)
target_link_libraries(stand-in-gpu PRIVATE stock-ggml)

# All that the plug-in sees of a program that was built with -DBUILD_SHARED_LIBS=OFF.
add_executable(stand-in-static hidden.cpp)
target_link_libraries(stand-in-static PRIVATE ${CMAKE_DL_LIBS})

# With no loader at all. Its one string is what marks a ggml program.
if(NOT CMAKE_CXX_FLAGS MATCHES sanitize)
    add_executable(stand-in-no-loader no_loader.cpp)
    target_link_options(stand-in-no-loader PRIVATE -static -nostdlib)
    target_compile_options(stand-in-no-loader PRIVATE -fno-stack-protector)
endif()
