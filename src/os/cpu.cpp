// The processor as Google's cpu_features library sees it.

#include "os/cpu.h"

#include <cpuinfo_x86.h>
#include <fmt/format.h>

#include <string_view>

namespace ggml_openvino::os {
namespace {

using namespace cpu_features;

std::string name_instruction_sets(const X86Info& info) {
    std::string names = "x86-64";
    for (const X86FeaturesEnum feature : {X86_AVX2, X86_AVX_VNNI, X86_AVX512F, X86_AVX512VNNI,
                                          X86_AVX512_BF16, X86_AVX512_FP16, X86_AMX_TILE, X86_AMX_FP16}) {
        if (GetX86FeaturesEnumValue(&info.features, feature) != 0) {
            names += fmt::format(" {}", GetX86FeaturesEnumName(feature));
        }
    }
    // The library does not know AVX-VNNI-INT8. Among the processors that may have it, the model tells.
    if (info.features.avx_vnni != 0 && info.features.avx512f == 0) {
        names += fmt::format(" (family {}, model {})", info.family, info.model);
    }
    return names;
}

Cpu detect() {
    const X86Info info = GetX86Info();
    const X86Features& has = info.features;
    const bool avx2 = has.avx2 && has.fma3 && has.f16c;
    const bool is_amd = std::string_view(info.vendor) == CPU_FEATURES_VENDOR_AUTHENTIC_AMD;
    return {.is_amd = is_amd,
            .is_zen5_or_later = is_amd && info.family >= 0x1a,
            .avx2 = avx2,
            .avx_vnni = avx2 && has.avx_vnni,
            .avx512_vnni = avx2 && has.avx512bw && has.avx512dq && has.avx512vl && has.avx512vnni,
            .avx512_bf16 = has.avx512_bf16 != 0,
            .instruction_sets = name_instruction_sets(info)};
}

}  // namespace

const Cpu& cpu() {
    // Never destroyed, since a host may compute in its own static destructors.
    static const Cpu* const found = new Cpu(detect());
    return *found;
}

}  // namespace ggml_openvino::os
