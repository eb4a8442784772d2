add_library(kernel-tensors STATIC tensor.cpp native_isas.cpp)
target_link_libraries(kernel-tensors PUBLIC kernels rig ${CMAKE_DL_LIBS} GTest::gtest)
target_include_directories(kernel-tensors PUBLIC ${PROJECT_SOURCE_DIR}/tests)

# The tests that run once on the CPU's own instruction sets and once on emulated ones.
add_library(kernel-tests OBJECT attention_test.cpp delta_net_test.cpp elementwise_test.cpp format_test.cpp matmul_test.cpp copy_test.cpp)
target_link_libraries(kernel-tests PUBLIC kernel-tensors)

add_suite(kernels
    SOURCES isa_test.cpp operands_test.cpp tasks_test.cpp
    LIBRARIES kernel-tests
)

foreach(isa avx2 avx_vnni avx512_vnni)
    add_test(NAME kernels-${isa}-isolation
        COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DISA=${isa} -DOBJECT=$<TARGET_OBJECTS:kernels-${isa}>
                -P ${CMAKE_CURRENT_SOURCE_DIR}/isolation.cmake
    )
endforeach()

# Instrumented, the emulation is slow to compile and to run.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    add_subdirectory(emulated)
endif()
