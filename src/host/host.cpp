#include "host/host.h"

#include <dlfcn.h>

#include <string_view>

#include "base/error.h"
#include "host/loaded.h"
#include "host/version.h"

namespace ggml_openvino::host {
namespace {

template <typename Function>
void resolve(void* handle, const char* symbol, Function*& function) {
    function = find<Function>(handle, symbol);
    if (function == nullptr) {
        throw Error("this program's ggml has no {}, so it is too old or newer than we know; {}", symbol,
                    known_hosts());
    }
}

/// Only a backend carries the number. Until the CPU's is loaded, a function that came with API 3 must tell.
int find_api_version(void* base) {
    if (auto* cpu_registry = find<Registry*()>(loaded_library("libggml-cpu"), "ggml_backend_cpu_reg")) {
        return cpu_registry()->api_version;
    }
    return dlsym(base, "ggml_backend_buft_alloc_buffer_n") != nullptr ? 3 : 2;
}

Library open_library() {
    void* handle = loaded_library("libggml-base");
    if (handle == nullptr) {
        throw Error(
            "this program has not loaded libggml-base, so it is probably linked statically; "
            "rebuild it with -DBUILD_SHARED_LIBS=ON");
    }
    const char* (*version)() = nullptr;
    resolve(handle, "ggml_version", version);
    Library found{};
    found.version = version();
    found.api_version = find_api_version(handle);
    check_version(found.version, found.api_version);
    resolve(handle, "ggml_op_name", found.op_name);
    resolve(handle, "ggml_op_desc", found.op_desc);
    resolve(handle, "ggml_type_name", found.type_name);
    resolve(handle, "ggml_blck_size", found.block_elements);
    resolve(handle, "ggml_type_size", found.block_bytes);
    found.type_traits = find<const TypeTraits*(int)>(handle, "ggml_get_type_traits");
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

BufferType lay_out(const BufferType::Vtable& vtable, Device* device) {
    if (library().api_version == 2) {
        return {.api2 = {vtable, device, nullptr}};
    }
    const BufferType::Vtable3 spread{.get_name = vtable.get_name,
                                     .alloc_buffer = vtable.alloc_buffer,
                                     .get_alignment = vtable.get_alignment,
                                     .get_max_size = vtable.get_max_size,
                                     .is_host = vtable.is_host};
    return {.api3 = {spread, device, nullptr}};
}

Device* device_of(const BufferType* type) {
    return library().api_version == 2 ? type->api2.device : type->api3.device;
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
