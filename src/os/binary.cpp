// Programs and libraries as ELF files.

#include "os/binary.h"

#include <fmt/ranges.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <utility>

/// The linker defines this at the ELF header of the binary that it makes.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const std::uint8_t __ehdr_start[];

namespace ggml_openvino::os {
namespace {

/// A note is a header, a name and a description, each padded to the segment's alignment.
std::span<const std::uint8_t> find_id(std::span<const std::uint8_t> notes, std::size_t alignment) {
    const auto padded = [&](std::size_t size) { return (size + alignment - 1) / alignment * alignment; };
    while (notes.size() >= sizeof(Elf64_Nhdr)) {
        const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(notes.data());
        const std::size_t description = padded(sizeof(note) + note.n_namesz);
        if (note.n_type == NT_GNU_BUILD_ID) {
            return notes.subspan(description, note.n_descsz);
        }
        notes = notes.subspan(std::min(notes.size(), padded(description + note.n_descsz)));
    }
    return {};
}

}  // namespace

BinaryKind binary_kind(const std::filesystem::path& file) {
    std::ifstream stream(file, std::ios::binary);
    const auto read = [&](auto& record) {
        return stream.read(reinterpret_cast<char*>(&record), sizeof(record)).good();
    };
    Elf64_Ehdr header{};
    if (!read(header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != EM_X86_64) {
        return BinaryKind::other;
    }
    stream.seekg(static_cast<std::streamoff>(header.e_phoff));
    Elf64_Phdr segment{};
    for (int i = 0; i < header.e_phnum && read(segment); ++i) {
        if (segment.p_type == PT_INTERP) {
            return BinaryKind::dynamic_program;
        }
    }
    // A position-independent static program has the type of a library.
    const bool named_so = file.filename().string().find(".so") != std::string::npos;
    return header.e_type == ET_DYN && named_so ? BinaryKind::library : BinaryKind::static_program;
}

std::vector<std::span<const std::byte>> read_only_segments(const void* address) {
    struct Search {
        const void* address;
        std::vector<std::span<const std::byte>> segments;
    } search{address, {}};
    const auto visit = [](dl_phdr_info* file, std::size_t /*size*/, void* data) {
        auto& [wanted, segments] = *static_cast<Search*>(data);
        bool holds_it = false;
        for (const Elf64_Phdr& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
            if (segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R) {
                // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
                const auto* start = reinterpret_cast<const std::byte*>(file->dlpi_addr + segment.p_vaddr);
                segments.emplace_back(start, segment.p_filesz);
                holds_it = holds_it || (wanted >= start && wanted < start + segment.p_filesz);
            }
        }
        if (!holds_it) {
            segments.clear();
        }
        return static_cast<int>(holds_it);
    };
    dl_iterate_phdr(visit, &search);
    return std::move(search.segments);
}

std::string build_id() {
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(__ehdr_start);
    const auto* segments = reinterpret_cast<const Elf64_Phdr*>(__ehdr_start + header.e_phoff);
    for (const Elf64_Phdr& segment : std::span(segments, header.e_phnum)) {
        if (segment.p_type != PT_NOTE) {
            continue;
        }
        // Notes lie in the first loaded segment, which starts with the header.
        const auto id = find_id({__ehdr_start + segment.p_offset, segment.p_filesz}, segment.p_align);
        if (!id.empty()) {
            return fmt::format("{:02x}", fmt::join(id, ""));
        }
    }
    throw std::runtime_error(
        "this library has no build ID to tell its cache entries by; link it with --build-id");
}

}  // namespace ggml_openvino::os
