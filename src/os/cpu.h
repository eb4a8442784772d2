#pragma once

// What the processor can do. An instruction set counts only if the system also saves its registers.

#include <string>

namespace ggml_openvino::os {

struct Cpu {
    bool is_amd = false;
    bool is_zen5_or_later = false;
    bool avx2 = false;  ///< With FMA and F16C.
    bool avx_vnni = false;
    bool avx512_vnni = false;  ///< With the BW, DQ and VL parts of AVX-512.
    bool avx512_bf16 = false;

    /// Names all the instruction sets by which OpenVINO chooses how to transform a model.
    std::string instruction_sets;
};

const Cpu& cpu();

}  // namespace ggml_openvino::os
