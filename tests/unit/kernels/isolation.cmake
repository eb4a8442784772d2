# The library loads on any x86-64 only if code built for ISA is reached through its table alone. So OBJECT may define
# no function that the linker could share with other objects, and none that runs at load time.
execute_process(COMMAND ${NM} --defined-only ${OBJECT} OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)

string(REGEX MATCHALL " [TW] [^\n]+" shared "${table}")
list(FILTER shared EXCLUDE REGEX "kernels[0-9]+${ISA}")
if(shared)
    message(FATAL_ERROR "Code for ${ISA} defines functions outside its namespace: ${shared}")
endif()

# Sanitizers add initializers of their own, which have a priority in their names.
if(table MATCHES "_GLOBAL__sub_I_[^0-9]")
    message(FATAL_ERROR "Code for ${ISA} has a static initializer")
endif()
