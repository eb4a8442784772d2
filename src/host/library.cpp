#include "host/library.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/error.h"

namespace ggml_openvino::host {
namespace {

using Bytes = std::span<const std::byte>;

struct LoadedFile {
    const char* path = nullptr;  ///< Empty for the program.
    std::vector<Bytes> read_only_segments;
};

/// It has no path if no file's code or constants hold the address.
LoadedFile file_at(const void* address) {
    struct Search {
        const void* address;
        LoadedFile found;
    } search{address, {}};
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
            auto& [wanted, found] = *static_cast<Search*>(data);
            LoadedFile file{info->dlpi_name, {}};
            bool holds_it = false;
            for (const Elf64_Phdr& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
                if (segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R) {
                    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
                    const auto* start = reinterpret_cast<const std::byte*>(info->dlpi_addr + segment.p_vaddr);
                    file.read_only_segments.emplace_back(start, segment.p_filesz);
                    holds_it = holds_it || (wanted >= start && wanted < start + segment.p_filesz);
                }
            }
            if (holds_it) {
                found = std::move(file);
            }
            return static_cast<int>(holds_it);
        },
        &search);
    return search.found;
}

}  // namespace

Library Library::at(const void* address) {
    const char* path = file_at(address).path;
    return Library(path == nullptr ? nullptr
                                   : dlopen(*path != '\0' ? path : nullptr, RTLD_LAZY | RTLD_NOLOAD));
}

void* Library::address_of(const char* symbol) const {
    return handle_ != nullptr ? dlsym(handle_, symbol) : nullptr;
}

void* Library::required_address_of(const char* symbol) const {
    void* address = address_of(symbol);
    if (address == nullptr) {
        throw Error("it has no function {}", symbol);
    }
    return address;
}

Digest digest_of_library(const void* address) {
    std::vector<Digest> digests;
    std::ranges::transform(file_at(address).read_only_segments, std::back_inserter(digests), Digest::of);
    return Digest::of(std::as_bytes(std::span(digests)));
}

}  // namespace ggml_openvino::host
