#include "kernels/machine.h"

#include <cpuid.h>

#include <cstdlib>
#include <string>

#include "base/text.h"
#include "kernels/routines.h"

namespace ggml_openvino::kernels {
namespace {

struct Leaf {
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
};

Leaf cpuid(unsigned leaf, unsigned subleaf) {
    Leaf result;
    __get_cpuid_count(leaf, subleaf, &result.eax, &result.ebx, &result.ecx, &result.edx);
    return result;
}

}  // namespace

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
    // The builtin also asks whether the system saves the registers, but not every compiler knows every name.
    std::vector<Isa> isas{Isa::reference};
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        (cpuid(1, 0).ecx & bit_F16C) == 0) {
        return isas;
    }
    isas.push_back(Isa::avx2);
    if ((cpuid(7, 1).eax & bit_AVXVNNI) != 0) {
        isas.push_back(Isa::avx_vnni);
    }
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni")) {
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

Machine this_thread() {
    static const Isa best = best_isa();
    return {.isa = best};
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
