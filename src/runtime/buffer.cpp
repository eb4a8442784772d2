// Host buffers, whose addresses are the memory itself.

#include "runtime/buffer.h"

#include <cstring>

#include "base/error.h"
#include "base/size.h"
#include "os/memory.h"

namespace ggml_openvino::runtime {

HostBuffer::HostBuffer(std::size_t size) : owned_(os::allocate_aligned(size, buffer_alignment)) {
    if (!owned_) {
        throw Error("out of memory for {}; try a smaller -c, -ub or model", format_size(size));
    }
    memory_ = {static_cast<std::byte*>(owned_.get()), size};
}

void HostBuffer::read(std::span<const std::byte> part, void* into) const {
    std::memcpy(into, part.data(), part.size());
}

void HostBuffer::write(std::span<std::byte> part, const void* from) {
    std::memcpy(part.data(), from, part.size());
}

void HostBuffer::fill(std::span<std::byte> part, std::uint8_t value) {
    std::memset(part.data(), value, part.size());
}

}  // namespace ggml_openvino::runtime
