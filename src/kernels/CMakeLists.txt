add_layer(kernels EXCEPT simd/routines.cpp)
target_link_libraries(kernels PUBLIC formats boost-headers PRIVATE base)

# Lets the compiler vectorize sums where a pragma allows it. No OpenMP runtime is linked. It also vectorizes
# roots and choices once it knows that nothing reads errno or the floating-point flags.
target_compile_options(kernels PRIVATE -fopenmp-simd -fno-math-errno -fno-trapping-math)

# add_vector_objects(TARGET ISA OPTIONS...) compiles simd/ for one instruction set, into the namespace of that
# name. The code follows from ISA alone, so the tests can compile it with other options, on emulated intrinsics.
function(add_vector_objects target isa)
    add_library(${target} OBJECT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/simd/routines.cpp)
    target_compile_definitions(${target} PRIVATE
        KERNELS_ISA=${isa}
        KERNELS_WIDTH=$<IF:$<STREQUAL:${isa},avx512_vnni>,64,32>
        KERNELS_VNNI=$<NOT:$<STREQUAL:${isa},avx2>>
    )
    target_compile_options(${target} PRIVATE -mavx2 -mfma -mf16c ${ARGN})
endfunction()

set(GGML_OPENVINO_VECTOR_OPTIONS "" CACHE STRING "More compile options for the vector kernels alone")

function(add_isa isa)
    # The loops are unrolled by hand, so -O3 adds only size, and less than -O2 is too slow even to debug with.
    add_vector_objects(kernels-${isa} ${isa} -O2 ${ARGN})
    # A check on each unrolled lane takes minutes to compile. AddressSanitizer still applies.
    target_compile_options(kernels-${isa} PRIVATE -fno-sanitize=undefined ${GGML_OPENVINO_VECTOR_OPTIONS})
    target_sources(kernels PRIVATE $<TARGET_OBJECTS:kernels-${isa}>)
endfunction()

add_isa(avx2)
add_isa(avx_vnni -mavxvnni)
add_isa(avx512_vnni -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
