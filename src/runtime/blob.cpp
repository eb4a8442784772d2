// A blob that holds weights is as large as the model, so it should not lie on the heap.

#include "runtime/blob.h"

#include <exception>
#include <sstream>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "os/file_buffer.h"
#include "os/mapped_file.h"

namespace ggml_openvino::runtime {
namespace {

void export_whole(std::streambuf& buffer, const Exporter& exporter) {
    std::ostream stream(&buffer);
    // Left to itself, a stream swallows whatever its buffer throws. A plugin may do so too.
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    exporter(stream);
    if (!stream) {
        throw Error("the export of a compiled model was cut short; free some memory or disk space");
    }
}

}  // namespace

Blob Blob::in_file(const os::File& file, std::uint64_t offset, const Exporter& exporter) {
    os::FileBuffer buffer(file, offset);
    export_whole(buffer, exporter);
    const os::MappedFile mapped = os::MappedFile::of(file, file.status().size);
    if (mapped.bytes.size() <= offset) {
        throw Error("the export of a compiled model is empty");
    }
    return {mapped.bytes.subspan(offset), mapped.memory};
}

Blob Blob::temporary(const Exporter& exporter) {
    // /tmp is often memory, and /var/tmp is not.
    for (const char* folder : {"/var/tmp", "/tmp"}) {
        try {
            return in_file(os::File::temporary_in(folder), 0, exporter);
        } catch (const std::exception& error) {
            log::debug("cannot keep a program in a temporary file in {}: {}", folder, one_line(error));
        }
    }
    std::stringbuf buffer;
    export_whole(buffer, exporter);
    const auto text = std::make_shared<const std::string>(std::move(buffer).str());
    return {std::as_bytes(std::span(*text)), text};
}

}  // namespace ggml_openvino::runtime
