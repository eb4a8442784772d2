#pragma once

// All in the header, as the preloaded library links nothing but libc.

#include <sys/stat.h>
#include <unistd.h>

namespace ggml_openvino {

/// Whether standard error is /dev/null, as it is in llama-cpp-python while a model loads with
/// `verbose=False`.
inline bool stderr_is_muted() {
    struct stat stream{};
    struct stat null_device{};
    return fstat(STDERR_FILENO, &stream) == 0 && stat("/dev/null", &null_device) == 0 &&
           S_ISCHR(stream.st_mode) && stream.st_rdev == null_device.st_rdev;
}

}  // namespace ggml_openvino
