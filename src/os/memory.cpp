// Memory as Linux tells of it in /proc, and as its control groups limit it.

#include "os/memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "os/control_groups.h"

namespace ggml_openvino::os {
namespace {

namespace fs = std::filesystem;

/// What one version of control groups calls things.
struct MemoryFiles {
    std::string_view limit;
    std::string_view usage;
    std::array<std::string_view, 2> page_cache;  ///< In memory.stat. It counts as usage, but gives way.
};

constexpr MemoryFiles unified_files{"memory.max", "memory.current", {"active_file ", "inactive_file "}};
constexpr MemoryFiles older_files{
    "memory.limit_in_bytes", "memory.usage_in_bytes", {"total_active_file ", "total_inactive_file "}};

void apply_limit(const fs::path& group, const MemoryFiles& files, SystemMemory& memory) {
    if (const std::optional<std::size_t> limit = number_in(group / files.limit)) {
        std::size_t used = number_in(group / files.usage).value_or(0);
        for (const std::string_view label : files.page_cache) {
            used -= std::min(used, number_in(group / "memory.stat", label).value_or(0));
        }
        memory.total = std::min(memory.total, *limit);
        memory.available = std::min(memory.available, *limit - std::min(*limit, used));
    }
}

std::span<std::byte> whole_pages_in(std::span<std::byte> memory) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t before =
        std::min(-reinterpret_cast<std::uintptr_t>(memory.data()) % page, memory.size());
    return memory.subspan(before, (memory.size() - before) / page * page);
}

}  // namespace

SystemMemory system_memory(const fs::path& root) {
    SystemMemory found{.available = 1024 * number_in(root / "proc/meminfo", "MemAvailable:").value_or(0),
                       .total = 1024 * number_in(root / "proc/meminfo", "MemTotal:").value_or(0)};
    for (const ControlGroup& group : control_groups(root, "memory")) {
        apply_limit(group.folder, group.is_unified ? unified_files : older_files, found);
    }
    return found;
}

std::shared_ptr<void> allocate_aligned(std::size_t size, std::size_t alignment) {
    void* data = nullptr;
    return posix_memalign(&data, alignment, size) == 0 ? std::shared_ptr<void>(data, std::free) : nullptr;
}

std::shared_ptr<void> allocate_pages(std::size_t size) {
    size = std::max<std::size_t>(size, 1);
    void* data =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return data != MAP_FAILED ? std::shared_ptr<void>(data, [size](void* start) { munmap(start, size); })
                              : nullptr;
}

void clear_pages(std::span<std::byte> memory) {
    const std::span<std::byte> pages = whole_pages_in(memory);
    // Pages that the host has locked cannot be given back.
    if (pages.empty() || madvise(pages.data(), pages.size(), MADV_DONTNEED) != 0) {
        std::ranges::fill(memory, std::byte{});
        return;
    }
    std::fill(memory.data(), pages.data(), std::byte{});
    std::fill(pages.data() + pages.size(), memory.data() + memory.size(), std::byte{});
}

void seal_pages(std::span<std::byte> memory) {
    const std::span<std::byte> pages = whole_pages_in(memory);
    madvise(pages.data(), pages.size(), MADV_DONTNEED);
    mprotect(pages.data(), pages.size(), PROT_NONE);
}

void unseal_pages(std::span<std::byte> memory) {
    const std::span<std::byte> pages = whole_pages_in(memory);
    mprotect(pages.data(), pages.size(), PROT_READ | PROT_WRITE);
}

void release_free_heap() {
    malloc_trim(0);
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

PageSweeper::PageSweeper(std::span<const std::byte> region)
    : thread_([region](const std::stop_token& stop) {
          constexpr std::chrono::milliseconds interval(4);
          std::mutex mutex;
          std::condition_variable_any alarm;
          for (bool last = false; !last; release_pages({region})) {
              std::unique_lock lock(mutex);
              last = alarm.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); });
          }
      }) {}

}  // namespace ggml_openvino::os
