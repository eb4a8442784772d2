#include "runtime/processor.h"

#include <cpuid.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <limits>

namespace ggml_openvino::runtime {

std::string instruction_sets() {
    struct Feature {
        std::string_view name;
        unsigned subleaf;  // Of CPUID leaf 7.
        std::size_t word;  // EAX to EDX.
        unsigned bit;
    };
    constexpr std::array features{
        Feature{"avx2", 0, 1, 5},         Feature{"avx_vnni", 1, 0, 4},     Feature{"avx_vnni_int8", 1, 3, 4},
        Feature{"avx512", 0, 1, 16},      Feature{"avx512_vnni", 0, 2, 11}, Feature{"avx512_bf16", 1, 0, 5},
        Feature{"avx512_fp16", 0, 3, 23}, Feature{"amx", 0, 3, 24},         Feature{"amx_fp16", 1, 0, 21},
    };
    std::string found = "x86-64";
    for (const Feature& feature : features) {
        std::array<unsigned, 4> words{};
        __get_cpuid_count(7, feature.subleaf, words.data(), &words[1], &words[2], &words[3]);
        if ((words[feature.word] >> feature.bit & 1U) != 0) {
            found += fmt::format(" {}", feature.name);
        }
    }
    if (const char* cap = std::getenv("ONEDNN_MAX_CPU_ISA")) {
        found += fmt::format(", at most {}", cap);
    }
    return found;
}

std::size_t system_memory(std::string_view kind) {
    std::ifstream file("/proc/meminfo");
    std::string label;
    std::size_t kibibytes = 0;
    while (std::getline(file, label, ':') >> kibibytes) {
        if (label == kind) {
            return kibibytes * 1024;
        }
        file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    return 0;
}

}  // namespace ggml_openvino::runtime
