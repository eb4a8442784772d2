#pragma once

// What the POSIX implementations in this folder share. Nothing outside it includes this.

#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "os/file.h"

namespace ggml_openvino::os {

[[noreturn]] inline void throw_errno(int error = errno) {
    throw std::system_error(error, std::generic_category());
}

FileStatus to_file_status(const struct stat& status);

}  // namespace ggml_openvino::os
