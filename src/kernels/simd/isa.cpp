// Matches what the processor has against what the kernels are compiled for.

#include "kernels/simd/isa.h"

#include <cstdlib>
#include <string>

#include "base/text.h"
#include "kernels/simd/routines.h"
#include "os/cpu.h"

namespace ggml_openvino::kernels {

std::string_view name(Isa isa) {
    switch (isa) {
        case Isa::avx2:
            return "avx2";
        case Isa::avx_vnni:
            return "avx_vnni";
        case Isa::avx512_vnni:
            return "avx512_vnni";
        case Isa::reference:
            break;
    }
    return "reference";
}

std::vector<Isa> available_isas() {
    std::vector<Isa> isas{Isa::reference};
    if (os::cpu().avx2) {
        isas.push_back(Isa::avx2);
    }
    if (os::cpu().avx_vnni) {
        isas.push_back(Isa::avx_vnni);
    }
    if (os::cpu().avx512_vnni) {
        isas.push_back(Isa::avx512_vnni);
    }
    return isas;
}

Isa best_isa() {
    const char* variable = std::getenv("ONEDNN_MAX_CPU_ISA");
    const std::string cap = upper_case(variable != nullptr ? variable : "");
    std::vector<Isa> isas = available_isas();
    const auto above_cap = [&](Isa isa) {
        if (cap == "SSE41" || cap == "AVX") {
            return isa > Isa::reference;
        }
        if (cap == "AVX2" || cap == "AVX512_CORE") {
            return isa > Isa::avx2;
        }
        return cap.starts_with("AVX2_VNNI") && isa > Isa::avx_vnni;
    };
    std::erase_if(isas, above_cap);
    return isas.back();
}

const Routines* routines(Isa isa) {
    switch (isa) {
        case Isa::avx2:
            return &avx2::routines;
        case Isa::avx_vnni:
            return &avx_vnni::routines;
        case Isa::avx512_vnni:
            return &avx512_vnni::routines;
        case Isa::reference:
            break;
    }
    return nullptr;
}

}  // namespace ggml_openvino::kernels
