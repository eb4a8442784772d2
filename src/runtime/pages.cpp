#include "runtime/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>

namespace ggml_openvino::runtime {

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

}  // namespace ggml_openvino::runtime
