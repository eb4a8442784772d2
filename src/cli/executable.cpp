// A search of a file's bytes tells enough about whether ggml is in it.

#include "cli/executable.h"

#include "base/error.h"
#include "cli/child.h"
#include "os/binary.h"

namespace ggml_openvino::cli {

bool mentions(const std::filesystem::path& file, std::string_view text) {
    return read_file(file).find(text) != std::string::npos;
}

void refuse_static_host(const std::filesystem::path& file) {
    if (os::binary_kind(file) == os::BinaryKind::static_program && mentions(file, "GGML_BACKEND_PATH")) {
        throw Error(
            "{} is linked statically, so it can load no plug-in; rebuild it with -DBUILD_SHARED_LIBS=ON",
            file.string());
    }
}

}  // namespace ggml_openvino::cli
