#pragma once

#include <cstddef>

#include "host/abi.h"

namespace ggml_openvino::backend {

/// Plain host memory, under a type of our own. The scheduler sends us the ops on weights of this type, and
/// none on the CPU's; and ggml's CPU backend can reach it, so refusing an op on state is safe.
host::BufferType make_buffer_type(host::Device* device);

/// A buffer over memory that the caller keeps, such as a mapped GGUF.
host::Buffer* borrow_buffer(host::BufferType* type, void* data, std::size_t size, std::size_t largest_tensor);

}  // namespace ggml_openvino::backend
