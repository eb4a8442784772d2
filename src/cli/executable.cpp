#include "cli/executable.h"

#include <elf.h>

#include <cstring>
#include <fstream>

#include "base/error.h"
#include "cli/process.h"

namespace ggml_openvino::cli {

Kind kind_of(const std::filesystem::path& file) {
    std::ifstream stream(file, std::ios::binary);
    const auto read = [&](auto& record) {
        return stream.read(reinterpret_cast<char*>(&record), sizeof(record)).good();
    };
    Elf64_Ehdr header{};
    if (!read(header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != EM_X86_64) {
        return Kind::other;
    }
    stream.seekg(static_cast<std::streamoff>(header.e_phoff));
    Elf64_Phdr segment{};
    for (int i = 0; i < header.e_phnum && read(segment); ++i) {
        if (segment.p_type == PT_INTERP) {
            return Kind::dynamic_program;
        }
    }
    // A position-independent static program has the type of a library.
    const bool named_so = file.filename().string().find(".so") != std::string::npos;
    return header.e_type == ET_DYN && named_so ? Kind::library : Kind::static_program;
}

bool mentions(const std::filesystem::path& file, std::string_view text) {
    return read_file(file).find(text) != std::string::npos;
}

void refuse_static_host(const std::filesystem::path& file) {
    if (kind_of(file) == Kind::static_program && mentions(file, "GGML_BACKEND_PATH")) {
        throw Error(
            "{} is linked statically, so it can load no plug-in; rebuild it with -DBUILD_SHARED_LIBS=ON",
            file.string());
    }
}

}  // namespace ggml_openvino::cli
