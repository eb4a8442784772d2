// Memory as Linux tells of it in /proc.

#include "os/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>

namespace ggml_openvino::os {

SystemMemory system_memory() {
    SystemMemory found;
    std::ifstream file("/proc/meminfo");
    std::string label;
    std::size_t kibibytes = 0;
    while ((found.available == 0 || found.total == 0) && std::getline(file, label, ':') >> kibibytes) {
        if (label == "MemAvailable" || label == "MemTotal") {
            (label == "MemTotal" ? found.total : found.available) = kibibytes * 1024;
        }
        file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    return found;
}

std::shared_ptr<void> allocate_aligned(std::size_t size, std::size_t alignment) {
    void* data = nullptr;
    return posix_memalign(&data, alignment, size) == 0 ? std::shared_ptr<void>(data, std::free) : nullptr;
}

void release_pages(const std::vector<std::span<const std::byte>>& regions) {
    const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
    std::ifstream maps("/proc/self/maps");
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    char dash = 0;
    std::string access;
    while (maps >> std::hex >> start >> dash >> end >> access) {
        maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
        if (access != "r--s") {
            continue;
        }
        for (const std::span<const std::byte> region : regions) {
            const auto address = reinterpret_cast<std::uintptr_t>(region.data());
            const std::uintptr_t first = std::max(start, address / page * page);
            const std::uintptr_t last = std::min(end, address + region.size());
            if (first < last) {
                madvise(const_cast<std::byte*>(region.data()) + static_cast<std::ptrdiff_t>(first - address),
                        last - first, MADV_DONTNEED);
            }
        }
    }
}

}  // namespace ggml_openvino::os
