#pragma once

// The interpreter runs a fused kernel: it finds the memory of each slot, and calls each instruction's kernel
// on views of it. Every token on the `cpu` target passes through here.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/parallel/machine.h"
#include "targets/cpu/fused_kernel.h"
#include "targets/cpu/kernel_table.h"
#include "targets/cpu/prefetcher.h"

namespace ggml_openvino::cpu {

class Interpreter {
public:
    using Memory = std::span<std::byte>;

    /// Throws if an instruction has no kernel.
    explicit Interpreter(FusedKernel fused);

    [[nodiscard]] const FusedKernel& fused_kernel() const { return fused_; }

    /// What the profile calls it: after its anchor op, or else its first.
    [[nodiscard]] std::string_view label() const { return label_; }

    /// `inputs` and `outputs` are the memory of the op's ports. Throws if an operand reaches outside its
    /// slot.
    void run(const kernels::Machine& machine, std::span<const Memory> inputs, std::span<const Memory> outputs,
             Prefetcher& prefetcher) const;

private:
    FusedKernel fused_;
    std::vector<const Kernel*> kernels_;  ///< By instruction.
    std::string label_;
};

}  // namespace ggml_openvino::cpu
