#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace ggml_openvino::kernels {

enum class Isa : std::uint8_t { reference, avx2, avx_vnni, avx512_vnni };

std::string_view name(Isa isa);

/// The instruction sets that this CPU runs, slowest first.
std::vector<Isa> available_isas();

/// The fastest of them. ONEDNN_MAX_CPU_ISA caps it, as it caps OpenVINO's own kernels.
Isa best_isa();

/// What a kernel runs on. The caller owns the threads.
struct Machine {
    /// Calls `work(0)` to `work(count - 1)` and waits for them. They may run one after another, so
    /// none may wait for another.
    using Fork = void (*)(int count, const std::function<void(int)>& work);

    Isa isa = Isa::reference;
    int threads = 1;
    Fork fork = nullptr;
};

/// The calling thread alone, with the best instruction set.
Machine this_thread();

}  // namespace ggml_openvino::kernels
