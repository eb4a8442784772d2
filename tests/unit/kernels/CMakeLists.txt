add_suite(kernels
    SOURCES attention_test.cpp product_test.cpp rows_test.cpp tasks_test.cpp tensor.cpp
    LIBRARIES kernels
)

foreach(isa avx2 avx_vnni avx512_vnni)
    add_test(NAME kernels-${isa}-isolation
        COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DISA=${isa} -DOBJECT=$<TARGET_OBJECTS:kernels-${isa}>
                -P ${CMAKE_CURRENT_SOURCE_DIR}/isolation.cmake
    )
endforeach()
