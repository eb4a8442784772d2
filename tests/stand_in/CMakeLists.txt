# A small host with backend API 3, for the hosts that cannot be installed.
set(CMAKE_CXX_VISIBILITY_PRESET default)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)

foreach(part base cpu)
    add_library(stand-in-${part} SHARED ${part}.cpp)
    set_target_properties(stand-in-${part} PROPERTIES OUTPUT_NAME ggml-${part} SOVERSION 0)
endforeach()

add_executable(stand-in main.cpp)
target_link_libraries(stand-in PRIVATE stand-in-base stand-in-cpu ${CMAKE_DL_LIBS})

# As -DBUILD_SHARED_LIBS=OFF builds it.
add_executable(stand-in-static base.cpp cpu.cpp main.cpp)
target_link_libraries(stand-in-static PRIVATE ${CMAKE_DL_LIBS})

# With no loader at all. Its one string is what marks a ggml program.
if(NOT CMAKE_CXX_FLAGS MATCHES sanitize)
    add_executable(stand-in-no-loader no_loader.cpp)
    target_link_options(stand-in-no-loader PRIVATE -static -nostdlib)
    target_compile_options(stand-in-no-loader PRIVATE -fno-stack-protector)
endif()
