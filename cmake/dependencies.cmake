if(SKBUILD)
    include(${CMAKE_CURRENT_LIST_DIR}/wheel.cmake)
endif()

# OpenVINO's wheel keeps the TBB that it was built with beside its own configuration.
if(EXISTS "${OpenVINO_DIR}/TBBConfig.cmake")
    set(TBB_DIR "${OpenVINO_DIR}")
endif()

# All libraries but OpenVINO are headers or are linked in, so the plug-in needs nothing else at run time.
find_package(OpenVINO REQUIRED COMPONENTS Runtime Threading)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CpuFeatures 0.9 REQUIRED)
find_package(Threads REQUIRED)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
add_library(xxhash INTERFACE)
target_include_directories(xxhash SYSTEM INTERFACE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(xxhash INTERFACE XXH_INLINE_ALL)

# Small vectors, the command's children and its HTTP client. This header came with Boost 1.86.
find_path(BOOST_INCLUDE_DIR boost/process/v1/child.hpp REQUIRED)
add_library(boost-headers INTERFACE)
target_include_directories(boost-headers SYSTEM INTERFACE ${BOOST_INCLUDE_DIR})
target_compile_definitions(boost-headers INTERFACE BOOST_PROCESS_USE_STD_FS)

# conda-forge's GoogleTest and ggml may want a newer libstdc++ than the compiler's. They bring it along, and
# a test finds it at run time in their folder.
if(GGML_OPENVINO_TESTS)
    string(APPEND CMAKE_EXE_LINKER_FLAGS " -Wl,--allow-shlib-undefined")
endif()
