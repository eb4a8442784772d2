# llama-cpp-python forces llama.cpp's common library on in the cache, though its bindings never load it.
# A plain variable in llama.cpp's own scope wins.
set(LLAMA_BUILD_COMMON OFF)
