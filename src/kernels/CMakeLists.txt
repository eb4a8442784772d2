add_library(kernels STATIC
    attention.cpp
    attention_band.cpp
    attention_cut.cpp
    codebooks.cpp
    codec.cpp
    convert.cpp
    delta_net.cpp
    elementwise.cpp
    format.cpp
    ids.cpp
    machine.cpp
    product.cpp
    reference.cpp
    rows.cpp
    scratch.cpp
    ssm.cpp
    tasks.cpp
    wkv.cpp
)
target_link_libraries(kernels PRIVATE base)

# The encoders match ggml bit for bit only if every product is rounded before it is added to.
set_source_files_properties(codec.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

# Lets the compiler vectorize sums where a pragma allows it. No OpenMP runtime is linked.
set_source_files_properties(delta_net.cpp elementwise.cpp ssm.cpp wkv.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)

# add_vector_objects(TARGET ISA OPTIONS...) compiles vector/ for one instruction set, into the namespace of that
# name. The code follows from ISA alone, so the tests can compile it with other options, on emulated intrinsics.
function(add_vector_objects target isa)
    add_library(${target} OBJECT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/vector/routines.cpp)
    target_compile_definitions(${target} PRIVATE
        KERNELS_ISA=${isa}
        KERNELS_WIDTH=$<IF:$<STREQUAL:${isa},avx512_vnni>,64,32>
        KERNELS_VNNI=$<NOT:$<STREQUAL:${isa},avx2>>
    )
    target_compile_options(${target} PRIVATE -mavx2 -mfma -mf16c ${ARGN})
endfunction()

function(add_isa isa)
    # The loops are unrolled by hand, so -O3 adds only size, and less than -O2 is too slow even to debug with.
    add_vector_objects(kernels-${isa} ${isa} -O2 ${ARGN})
    # A check on each unrolled lane takes minutes to compile. AddressSanitizer still applies.
    target_compile_options(kernels-${isa} PRIVATE -fno-sanitize=undefined)
    target_sources(kernels PRIVATE $<TARGET_OBJECTS:kernels-${isa}>)
endfunction()

add_isa(avx2)
add_isa(avx_vnni -mavxvnni)
add_isa(avx512_vnni -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
