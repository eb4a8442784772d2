# pip's build has only a compiler and the requirements in pyproject.toml.
find_package(Python REQUIRED COMPONENTS Interpreter)

if(NOT OpenVINO_DIR)
    execute_process(
        COMMAND "${Python_EXECUTABLE}" -c "import importlib.util as u; print(u.find_spec('openvino').origin, end='')"
        OUTPUT_VARIABLE openvino_module
        COMMAND_ERROR_IS_FATAL ANY)
    cmake_path(REPLACE_FILENAME openvino_module cmake OUTPUT_VARIABLE OpenVINO_DIR)
endif()

foreach(package fmt nlohmann_json CLI11)
    find_package(${package} QUIET)
endforeach()
find_package(CpuFeatures 0.9 QUIET)
find_path(XXHASH_INCLUDE_DIR xxhash.h)
find_path(BOOST_INCLUDE_DIR boost/process/v1/child.hpp)

if(NOT (fmt_FOUND AND nlohmann_json_FOUND AND CLI11_FOUND AND CpuFeatures_FOUND AND XXHASH_INCLUDE_DIR AND BOOST_INCLUDE_DIR))
    execute_process(
        COMMAND "${Python_EXECUTABLE}" -B -m tools.deps.libraries "${PROJECT_BINARY_DIR}/libraries"
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        RESULT_VARIABLE failed)
    if(failed)
        message(FATAL_ERROR "Cannot get fmt, nlohmann_json, CLI11, cpu_features, xxHash and Boost from conda-forge. "
                            "Install them yourself, as docs/install.md says.")
    endif()
    list(PREPEND CMAKE_PREFIX_PATH "${PROJECT_BINARY_DIR}/libraries")
endif()
