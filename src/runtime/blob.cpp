#include "runtime/blob.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "store/image.h"

namespace ggml_openvino::runtime {
namespace {

std::optional<Blob> spool_in(const std::filesystem::path& folder,
                             const std::function<void(std::ostream&)>& write) try {
    // A write past such a limit would raise SIGXFSZ, which kills the host.
    if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        return std::nullopt;
    }
    const store::Descriptor file(::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
    if (!file) {
        return std::nullopt;
    }
    std::ofstream stream;
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    stream.open(fmt::format("/proc/self/fd/{}", *file), std::ios::binary);
    write(stream);
    stream.close();
    const store::Image image = store::Image::of(file, static_cast<std::size_t>(::lseek(*file, 0, SEEK_END)));
    return Blob{image.bytes, image.memory};
} catch (const std::exception& error) {
    log::debug("cannot spool a program in {}: {}", folder.string(), one_line(error));
    return std::nullopt;
}

}  // namespace

Blob Blob::spooled(const std::vector<std::filesystem::path>& folders,
                   const std::function<void(std::ostream&)>& write) {
    for (const std::filesystem::path& folder : folders) {
        if (std::optional<Blob> blob = spool_in(folder, write)) {
            return std::move(*blob);
        }
    }
    std::ostringstream stream;
    write(stream);
    const auto text = std::make_shared<const std::string>(std::move(stream).str());
    return {std::as_bytes(std::span(*text)), text};
}

}  // namespace ggml_openvino::runtime
