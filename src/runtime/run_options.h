#pragma once

// What a host says about its runs, apart from their graphs.

#include <exception>

namespace ggml_openvino::runtime {

struct RunOptions {
    int threads = 0;  ///< With 0, OpenVINO chooses.

    /// ggml's abort callback, if there is one. It is asked on the host's own thread.
    bool (*abort_callback)(void* data) = nullptr;
    void* abort_data = nullptr;

    [[nodiscard]] bool asks_to_abort() const {
        return abort_callback != nullptr && abort_callback(abort_data);
    }
};

/// Ends a run that the host has aborted. As in ggml, any part of its results may have been written.
class Aborted : public std::exception {};

}  // namespace ggml_openvino::runtime
