// Both a copy and a mapping come from mmap, so both are aligned to a page and are freed alike.

#include "os/mapped_file.h"

#include <sys/mman.h>

#include "os/posix.h"

namespace ggml_openvino::os {

MappedFile MappedFile::of(const File& file, std::size_t size) {
    if (size == 0) {
        return {};
    }
    const bool copied = size <= max_copied_size;
    void* const address = copied ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0)
                                 : ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.handle(), 0);
    if (address == MAP_FAILED) {
        throw_errno();
    }
    const std::shared_ptr<void> memory(address, [size](void* mapped) { ::munmap(mapped, size); });
    const std::span bytes(static_cast<std::byte*>(address), size);
    return {copied ? bytes.first(file.read(bytes)) : bytes, memory};
}

}  // namespace ggml_openvino::os
