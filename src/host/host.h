#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "host/abi.h"
#include "host/types.h"

namespace ggml_openvino::host {

/// What we call in the libggml-base that the process has loaded.
struct Library {
    const char* version;
    int api_version;
    const char* (*op_name)(int op);
    const char* (*op_desc)(const Tensor*);  ///< Names the function of a UNARY or GLU op.
    const char* (*type_name)(int type);
    std::int64_t (*block_elements)(int type);
    std::size_t (*block_bytes)(int type);
    const TypeTraits* (*type_traits)(int type);  ///< May be null.
    void (*log)(LogLevel, const char* format, ...);
    Buffer* (*buffer_init)(BufferType*, Buffer::Vtable, void* context, std::size_t size);
    bool (*buffer_is_host)(Buffer*);
};

/// Throws if the process has no ggml that we can work with.
const Library& library();

/// A buffer type in the layout of the host's API.
BufferType lay_out(const BufferType::Vtable& vtable, Device* device);

/// For any backend's buffer type.
Device* device_of(const BufferType* type);

/// Whether the tensor is a leaf or a view, which name memory and compute nothing.
bool computes_nothing(const Tensor& tensor);

bool is_leaf(const Tensor& tensor);

/// How many sources in the whole graph, of which `split` is a part, are this tensor. Not all hosts count.
std::optional<int> use_count(const Graph& split, const Tensor& tensor);

}  // namespace ggml_openvino::host
