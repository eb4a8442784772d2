// A blob that holds weights is as large as the model, so it should not lie on the heap.

#include "runtime/blob.h"

#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "os/mapped_file.h"

namespace ggml_openvino::runtime {
namespace {

std::optional<Blob> via_temporary_file(const std::filesystem::path& folder,
                                       const std::function<void(std::ostream&)>& write) try {
    const os::File file = os::File::temporary_in(folder);
    if (!file) {
        return std::nullopt;
    }
    std::ofstream stream;
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    stream.open(file.reopening_path(), std::ios::binary);
    write(stream);
    stream.close();
    const os::MappedFile mapped = os::MappedFile::of(file, file.status().size);
    return Blob{mapped.bytes, mapped.memory};
} catch (const std::exception& error) {
    log::debug("cannot keep a program in a temporary file in {}: {}", folder.string(), one_line(error));
    return std::nullopt;
}

}  // namespace

Blob Blob::written_by(const std::vector<std::filesystem::path>& folders,
                      const std::function<void(std::ostream&)>& write) {
    for (const std::filesystem::path& folder : folders) {
        if (std::optional<Blob> blob = via_temporary_file(folder, write)) {
            return std::move(*blob);
        }
    }
    std::ostringstream stream;
    write(stream);
    const auto text = std::make_shared<const std::string>(std::move(stream).str());
    return {std::as_bytes(std::span(*text)), text};
}

}  // namespace ggml_openvino::runtime
