#pragma once

// OpenVINO starts its threads with the first program, and a child that is forked later has none of them.
// There, any call into OpenVINO would wait for ever, even one that only frees something.

namespace ggml_openvino::runtime {

/// To call before anything that starts or needs those threads. Throws in such a child.
void claim_threads();

[[nodiscard]] bool has_lost_threads();

/// Throws in such a child, and otherwise does nothing.
void check_threads();

}  // namespace ggml_openvino::runtime
