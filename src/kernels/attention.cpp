#include "kernels/attention.h"

#include "kernels/reference.h"

namespace ggml_openvino::kernels {

void attend(const Machine& machine, const Attention& attention) {
    if (!attention.result.empty()) {
        reference::attend(machine, attention);
    }
}

}  // namespace ggml_openvino::kernels
