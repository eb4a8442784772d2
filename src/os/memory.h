#pragma once

// The machine's memory: how much there is, and getting it and giving it back.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <thread>
#include <vector>

namespace ggml_openvino::os {

/// In bytes, or 0 where the system does not tell.
struct SystemMemory {
    std::size_t available = 0;
    std::size_t total = 0;
};

/// What this process may have, which in a container is less than the machine has. /proc and /sys are read
/// under `root`.
SystemMemory system_memory(const std::filesystem::path& root = "/");

/// Uninitialized memory, or null if there is too little.
std::shared_ptr<void> allocate_aligned(std::size_t size, std::size_t alignment);

/// Whole pages of zeros, which take no room until they are written. Null if there is too little.
std::shared_ptr<void> allocate_pages(std::size_t size);

// These three are for parts of such memory.

/// Fills it with zeros, and gives back the room of its whole pages.
void clear_pages(std::span<std::byte> memory);

/// Discards the contents. Until they are unsealed, any access to the whole pages in it is a fault.
void seal_pages(std::span<std::byte> memory);
void unseal_pages(std::span<std::byte> memory);

/// Gives the system back the holes in the heap, which the allocator otherwise keeps.
void release_free_heap();

/// Takes out of this process's memory the pages that are a read-only view of a file. They come back by
/// themselves if they are read again. All other memory is left alone.
void release_pages(const std::vector<std::span<const std::byte>>& regions);

/// Calls `release_pages` again and again while it lives, and once more at its end. So a file that is copied
/// meanwhile is never all in memory beside its copy.
class PageSweeper {
public:
    explicit PageSweeper(std::span<const std::byte> region);

private:
    std::jthread thread_;
};

}  // namespace ggml_openvino::os
