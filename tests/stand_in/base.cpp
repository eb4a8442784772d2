// As much of libggml-base as the plug-in calls, for f32 and ADD. STAND_IN_VERSION sets its version.

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "api3.h"

using namespace stand_in;

extern "C" {

const char* ggml_version() {
    const char* given = std::getenv("STAND_IN_VERSION");
    return given != nullptr ? given : "0.26.0";
}

const char* ggml_op_name(int op) {
    return op == op_add ? "ADD" : "NONE";
}

const char* ggml_op_desc(const Tensor* tensor) {
    return ggml_op_name(tensor->op);
}

const char* ggml_type_name(int /*type*/) {
    return "f32";
}

std::int64_t ggml_blck_size(int /*type*/) {
    return 1;
}

std::size_t ggml_type_size(int /*type*/) {
    return sizeof(float);
}

void ggml_log_internal(LogLevel /*level*/, const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    std::vfprintf(stderr, format, arguments);
    va_end(arguments);
}

Buffer* ggml_backend_buffer_init(BufferType* type, Buffer::Vtable vtable, void* context, std::size_t size) {
    return new Buffer{vtable, type, context, size, Usage::any};
}

bool ggml_backend_buffer_is_host(Buffer* buffer) {
    return call<bool>(buffer->type, is_host);
}

/// The default for a backend that leaves the new slots empty: one tensor after another, in one buffer.
Buffer* ggml_backend_buft_alloc_buffer_n(BufferType* type, Tensor** tensors, int count) {
    if (as_api3(type).vtable[alloc_buffer_n] != nullptr ||
        as_api3(type).vtable[get_alloc_size_n] != nullptr) {
        return nullptr;
    }
    const auto alignment = call<std::size_t>(type, get_alignment);
    const std::size_t stride = (tensors[0]->nb[3] + alignment - 1) / alignment * alignment;
    auto* buffer = call<Buffer*>(type, alloc_buffer, stride * count);
    for (int i = 0; i < count; ++i) {
        tensors[i]->buffer = buffer;
        tensors[i]->data = static_cast<char*>(buffer->vtable.get_base(buffer)) + i * stride;
    }
    return buffer;
}
}
