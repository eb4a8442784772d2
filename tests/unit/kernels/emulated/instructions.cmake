# On a CPU that has AVX-512 or VNNI, the emulated tests would also pass if PROGRAM held the real paths.
execute_process(COMMAND ${OBJDUMP} --disassemble --no-show-raw-insn ${PROGRAM}
    OUTPUT_VARIABLE code COMMAND_ERROR_IS_FATAL ANY
)
if(code MATCHES "%zmm|%k[0-7]|vpdpbusd")
    message(FATAL_ERROR "${PROGRAM} uses ${CMAKE_MATCH_0}, so it needs more than AVX2")
endif()
