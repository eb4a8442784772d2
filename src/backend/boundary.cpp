#include "backend/boundary.h"

#include <cstdio>
#include <exception>
#include <new>

#include "base/log.h"
#include "base/text.h"

namespace ggml_openvino::backend {

host::Status report_failure(std::string_view task) noexcept {
    try {
        try {
            throw;
        } catch (const std::bad_alloc&) {
            log::error("cannot {}: out of memory; try a smaller -c or -ub", task);
            return host::Status::alloc_failed;
        } catch (const std::exception& error) {
            log::error("cannot {}: {}", task, one_line(error));
        }
    } catch (...) {
        // The exception is of no known type, or there was not even memory for the message.
        std::fputs("ggml-openvino: a call failed, and the reason could not be logged\n", stderr);
    }
    return host::Status::failed;
}

}  // namespace ggml_openvino::backend
