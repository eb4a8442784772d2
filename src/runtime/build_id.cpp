#include "runtime/build_id.h"

#include <fmt/ranges.h>
#include <link.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/error.h"

/// The linker defines this at the ELF header of the binary that it makes.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const std::uint8_t __ehdr_start[];

namespace ggml_openvino::runtime {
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
    throw Error("this library has no build ID to tell its cache entries by; link it with --build-id");
}

}  // namespace ggml_openvino::runtime
