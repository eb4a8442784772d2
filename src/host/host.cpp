#include "host/host.h"

#include <dlfcn.h>

#include <string_view>

#include "base/error.h"

namespace ggml_openvino::host {
namespace {

void* find_loaded_library() {
    for (const char* name : {"libggml-base.so.0", "libggml-base.so"}) {
        if (void* handle = dlopen(name, RTLD_NOW | RTLD_NOLOAD)) {
            return handle;
        }
    }
    throw Error(
        "this program has not loaded libggml-base, so it is probably linked statically; "
        "rebuild it with -DBUILD_SHARED_LIBS=ON");
}

template <typename Function>
void resolve(void* handle, const char* symbol, Function*& function) {
    function = reinterpret_cast<Function*>(dlsym(handle, symbol));
    if (function == nullptr) {
        throw Error("this program's ggml has no {}; use a llama.cpp with ggml 0.10.0 or later", symbol);
    }
}

/// The API number alone does not tell: the vtables changed under it shortly before 0.10.0.
void check_version(void* handle) {
    const char* (*version)() = nullptr;
    resolve(handle, "ggml_version", version);
    const std::string_view text = version();
    if (text.starts_with("0.") && text.find('.', 2) == 3) {
        throw Error("this program's ggml {} is too old; use a llama.cpp with ggml 0.10.0 or later", text);
    }
    if (dlsym(handle, "ggml_backend_buft_alloc_buffer_n") != nullptr) {
        throw Error("this program's ggml {} has a backend API newer than {}; use an older llama.cpp", text,
                    api_version);
    }
}

Library open_library() {
    void* handle = find_loaded_library();
    check_version(handle);
    Library found{};
    resolve(handle, "ggml_op_name", found.op_name);
    resolve(handle, "ggml_op_desc", found.op_desc);
    resolve(handle, "ggml_type_name", found.type_name);
    resolve(handle, "ggml_blck_size", found.block_elements);
    resolve(handle, "ggml_type_size", found.block_bytes);
    resolve(handle, "ggml_log_internal", found.log);
    resolve(handle, "ggml_backend_buffer_init", found.buffer_init);
    resolve(handle, "ggml_backend_buffer_is_host", found.buffer_is_host);
    return found;
}

std::string_view op_name(const Tensor& tensor) {
    return library().op_name(tensor.op);
}

}  // namespace

const Library& library() {
    static const Library loaded = open_library();
    return loaded;
}

bool is_leaf(const Tensor& tensor) {
    return op_name(tensor) == "NONE";
}

bool computes_nothing(const Tensor& tensor) {
    const std::string_view op = op_name(tensor);
    return op == "NONE" || op == "VIEW" || op == "RESHAPE" || op == "PERMUTE" || op == "TRANSPOSE";
}

std::optional<int> use_count(const Graph& split, const Tensor& tensor) {
    const TensorSet& set = split.visited;
    if (split.use_counts == nullptr || set.size == 0) {
        return std::nullopt;
    }
    const std::size_t start = reinterpret_cast<std::uintptr_t>(&tensor) / 16;
    for (std::size_t probe = 0; probe < set.size; ++probe) {
        const std::size_t slot = (start + probe) % set.size;
        if ((set.used[slot / 32] >> (slot % 32) & 1U) == 0) {
            break;
        }
        if (set.keys[slot] == &tensor) {
            return split.use_counts[slot];
        }
    }
    return std::nullopt;
}

}  // namespace ggml_openvino::host
