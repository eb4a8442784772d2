# The hint serves a build whose prefix path names the user's own libraries.
find_path(SIMDE_INCLUDE_DIR simde/x86/avx512.h HINTS ${PROJECT_SOURCE_DIR}/.deps/simde/include REQUIRED)

add_suite(kernels-emulated SOURCES isas.cpp LIBRARIES kernel-tests)

# These objects define each set's table, so the linker leaves the real ones in their archive.
foreach(isa avx_vnni avx512_vnni)
    add_vector_objects(emulated-${isa} ${isa} -O1 -mno-avx512f -mno-avxvnni -Wno-psabi)
    target_include_directories(emulated-${isa} SYSTEM PRIVATE . ${SIMDE_INCLUDE_DIR})
    # clang-tidy checks the same source with the real intrinsics.
    set_target_properties(emulated-${isa} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(test-kernels-emulated PRIVATE emulated-${isa})
endforeach()

add_test(NAME kernels-emulated-instructions
    COMMAND ${CMAKE_COMMAND} -DOBJDUMP=${CMAKE_OBJDUMP} -DPROGRAM=$<TARGET_FILE:test-kernels-emulated>
            -P ${CMAKE_CURRENT_SOURCE_DIR}/instructions.cmake
)
