if(SKBUILD)
    # In the wheel everything lies in the Python package, which lies beside OpenVINO's.
    set(command_dir ggml_openvino)
    set(library_dir ggml_openvino)
    set(openvino_dirs "$ORIGIN/../openvino/libs")
else()
    # A folder of our own, since the in-tree backend installs a library of the plug-in's name.
    set(command_dir ${CMAKE_INSTALL_BINDIR})
    set(library_dir ${CMAKE_INSTALL_LIBDIR}/ggml-openvino)
    set(openvino_dirs $<TARGET_FILE_DIR:openvino::runtime>)
    if(TARGET TBB::tbb)
        list(APPEND openvino_dirs $<TARGET_FILE_DIR:TBB::tbb>)
    endif()
endif()

# To leave room for changing a search path at installation, CMake would pad it with empty entries. The loader
# takes those for the working directory.
set_target_properties(ggml-openvino-plugin PROPERTIES INSTALL_RPATH "${openvino_dirs}" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ggml-openvino DESTINATION ${command_dir})
install(TARGETS ggml-openvino-plugin ggml-openvino-preload ggml-openvino-preload-1 DESTINATION ${library_dir})

# The command finds the libraries from its own place, so an installation can be moved.
cmake_path(ABSOLUTE_PATH command_dir BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
cmake_path(ABSOLUTE_PATH library_dir BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
cmake_path(RELATIVE_PATH library_dir BASE_DIRECTORY "${command_dir}")
set_source_files_properties(src/cli/installation.cpp TARGET_DIRECTORY cli
    PROPERTIES COMPILE_DEFINITIONS INSTALLED_LIBRARIES="${library_dir}")
