#pragma once

// Buffers under a type of our own. The scheduler sends us the ops on weights of this type, and none on the
// CPU's.

#include <cstddef>

#include "host/host.h"
#include "runtime/target.h"

namespace ggml_openvino::backend {

/// A device's buffer type.
struct Allocator {
    host::GgmlBufferType type;  ///< Comes first, so that the host's pointer to it leads back to the rest.
    const host::Host* host;
    const char* name;
    runtime::Target* target;  ///< Null if the device is unusable.
};

/// Its tensors count for what they will take on the device, which is how `--fit` learns of that.
Allocator make_allocator(const host::Host& host, host::GgmlDevice* owner, const char* name,
                         runtime::Target* target);

/// The type for `borrow_buffer`. Its tensors lie where the host has them, and so count for their own size.
Allocator make_borrower(const host::Host& host, host::GgmlDevice* owner, const char* name,
                        runtime::Target* target);

/// A buffer over memory that the caller keeps, such as a mapped GGUF.
host::GgmlBuffer* borrow_buffer(Allocator& allocator, void* data, std::size_t size,
                                std::size_t largest_tensor);

}  // namespace ggml_openvino::backend
