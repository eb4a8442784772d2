#include "store/image.h"

#include <sys/mman.h>

#include <cerrno>
#include <system_error>

namespace ggml_openvino::store {
namespace {

std::size_t read_into(std::span<std::byte> bytes, const Descriptor& file) {
    std::size_t done = 0;
    while (done < bytes.size()) {
        const ssize_t count = ::pread(*file, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
        if (count > 0) {
            done += static_cast<std::size_t>(count);
        } else if (count == 0) {
            break;
        } else if (errno != EINTR) {
            throw std::system_error(errno, std::generic_category());
        }
    }
    return done;
}

}  // namespace

Image Image::of(const Descriptor& file, std::size_t size) {
    if (size == 0) {
        return {};
    }
    const bool copied = size <= max_copied_size;
    void* const address = copied ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0)
                                 : ::mmap(nullptr, size, PROT_READ, MAP_SHARED, *file, 0);
    if (address == MAP_FAILED) {
        throw std::system_error(errno, std::generic_category());
    }
    const std::shared_ptr<void> memory(address, [size](void* mapped) { ::munmap(mapped, size); });
    const std::span bytes(static_cast<std::byte*>(address), size);
    return {copied ? bytes.first(read_into(bytes, file)) : bytes, memory};
}

}  // namespace ggml_openvino::store
