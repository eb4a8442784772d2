// The instruction sets of the test program that runs on the CPU's own.

#include "tensor.h"

namespace ggml_openvino::kernels {

std::vector<Isa> tested_isas() {
    return available_isas();
}

}  // namespace ggml_openvino::kernels
