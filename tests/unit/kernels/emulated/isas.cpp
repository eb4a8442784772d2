// The instruction sets of the test program whose intrinsics are emulated.

#include "../tensor.h"

namespace ggml_openvino::kernels {

std::vector<Isa> tested_isas() {
    // The emulation itself needs AVX2.
    if (available_isas().back() == Isa::reference) {
        return {Isa::reference};
    }
    return {Isa::reference, Isa::avx_vnni, Isa::avx512_vnni};
}

}  // namespace ggml_openvino::kernels
