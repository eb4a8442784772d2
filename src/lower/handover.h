#pragma once

namespace ov {
class Model;
}

namespace ggml_openvino::lower {

/// Has extension ops pass their results to one another through the run's `Stash`, and only a token along each
/// edge. An op then has static shapes, unless it meets one of OpenVINO's own.
///
/// In every run, the CPU plugin clones each extension op that has a dynamic shape to learn that shape. For
/// one token of a small model, that takes about as long as the kernel.
void hand_over_through_stash(const ov::Model& model);

}  // namespace ggml_openvino::lower
