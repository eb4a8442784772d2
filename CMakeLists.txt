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

# add_layer(NAME [MODULE] [EXCEPT FILES...]) makes a library of the sources in the current folder and below it.
function(add_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 layer MODULE "" EXCEPT)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
    list(REMOVE_ITEM sources "" ${layer_EXCEPT})
    if(layer_MODULE)
        add_library(${name} MODULE ${sources})
    else()
        add_library(${name} STATIC ${sources})
    endif()
endfunction()

foreach(folder os base host graph formats kernels store lower runtime targets/cpu targets/device backend preload cli)
    add_subdirectory(src/${folder})
endforeach()

include(cmake/install.cmake)

if(GGML_OPENVINO_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
