# llama-cpp-python forces llama.cpp's common library on in the cache, though its bindings never load it.
# A plain variable in llama.cpp's own scope wins, and saves about half of the build.
set(LLAMA_BUILD_COMMON OFF)
