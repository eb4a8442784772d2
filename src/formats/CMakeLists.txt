add_layer(formats)
target_link_libraries(formats PUBLIC base)

# The encoders match ggml bit for bit only if every product is rounded before it is added to.
set_source_files_properties(codec.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
