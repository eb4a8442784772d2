#pragma once

#include <dlfcn.h>

#include <string_view>

namespace ggml_openvino::host {

/// The first loaded library whose file's name starts so, or null. From then on it stays loaded.
void* loaded_library(std::string_view prefix);

/// Null if there is no library, or no such function in it.
template <typename Function>
Function* find(void* library, const char* symbol) {
    return library != nullptr ? reinterpret_cast<Function*>(dlsym(library, symbol)) : nullptr;
}

}  // namespace ggml_openvino::host
