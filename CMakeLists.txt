cmake_minimum_required(VERSION 3.25)
project(ggml-openvino VERSION 0.1.0 LANGUAGES CXX)

option(GGML_OPENVINO_TESTS "Build the C++ tests, which need GoogleTest and an installed ggml" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)
include_directories(src)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

foreach(folder base host graph kernels store lower runtime backend preload cli)
    add_subdirectory(src/${folder})
endforeach()

include(cmake/install.cmake)

if(GGML_OPENVINO_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
