// Tells a stream's device by its number, since the descriptor no longer has a name.

#include "os/standard_streams.h"

#include <sys/stat.h>
#include <unistd.h>

namespace ggml_openvino::os {

bool stderr_is_muted() {
    struct stat stream{};
    struct stat null_device{};
    return fstat(STDERR_FILENO, &stream) == 0 && stat("/dev/null", &null_device) == 0 &&
           S_ISCHR(stream.st_mode) && stream.st_rdev == null_device.st_rdev;
}

}  // namespace ggml_openvino::os
