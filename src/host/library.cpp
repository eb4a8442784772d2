#include "host/library.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <span>
#include <string>

#include "base/error.h"

namespace ggml_openvino::host {
namespace {

using Bytes = std::span<const std::byte>;

struct LoadedFile {
    std::string path;  ///< Empty for the program.
    std::vector<Bytes> read_only_segments;
};

std::vector<LoadedFile> loaded_files() {
    std::vector<LoadedFile> files;
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
            LoadedFile& file = static_cast<std::vector<LoadedFile>*>(data)->emplace_back();
            file.path = info->dlpi_name;
            for (const Elf64_Phdr& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
                if (segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R) {
                    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
                    const auto* start = reinterpret_cast<const std::byte*>(info->dlpi_addr + segment.p_vaddr);
                    file.read_only_segments.emplace_back(start, segment.p_filesz);
                }
            }
            return 0;
        },
        &files);
    return files;
}

bool holds(const LoadedFile& file, const void* address) {
    return std::ranges::any_of(file.read_only_segments, [&](Bytes segment) {
        return address >= segment.data() && address < segment.data() + segment.size();
    });
}

void* open(const LoadedFile& file) {
    return dlopen(file.path.empty() ? nullptr : file.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

}  // namespace

Library Library::at(const void* address) {
    for (const LoadedFile& file : loaded_files()) {
        if (holds(file, address)) {
            return Library(open(file));
        }
    }
    return Library(nullptr);
}

std::vector<Library> Library::all() {
    std::vector<Library> libraries;
    for (const LoadedFile& file : loaded_files()) {
        libraries.push_back(Library(open(file)));
    }
    return libraries;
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
    for (const LoadedFile& file : loaded_files()) {
        if (holds(file, address)) {
            std::ranges::transform(file.read_only_segments, std::back_inserter(digests), Digest::of);
        }
    }
    return Digest::of(std::as_bytes(std::span(digests)));
}

}  // namespace ggml_openvino::host
