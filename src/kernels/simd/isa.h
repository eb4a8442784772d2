#pragma once

// The instruction sets that the kernels are compiled for, and the choice among them.

#include <cstdint>
#include <string_view>
#include <vector>

namespace ggml_openvino::kernels {

enum class Isa : std::uint8_t { reference, avx2, avx_vnni, avx512_vnni };

std::string_view name(Isa isa);

/// The instruction sets that this CPU runs, slowest first.
std::vector<Isa> available_isas();

/// The fastest of them. ONEDNN_MAX_CPU_ISA caps it, as it caps OpenVINO's own kernels.
Isa best_isa();

}  // namespace ggml_openvino::kernels
