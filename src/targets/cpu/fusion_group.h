#pragma once

// Fusion. For one token, OpenVINO spends more on a node than a sum or a norm takes. So neighbouring kernels
// are fused, and share their scratch: at most one anchor op, such as a matmul, with its epilogue.

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "lower/value.h"
#include "targets/cpu/fused_kernel.h"
#include "targets/cpu/kernel_table.h"

namespace ggml_openvino::cpu {

/// A fused kernel while it is being put together, and the values that connect it to the model.
struct FusionGroup {
    FusedKernel kernel;
    const Kernel* anchor = nullptr;
    std::map<int, lower::Value> inputs;   ///< By slot.
    std::map<int, lower::Value> outputs;  ///< By slot. Each is a placeholder until the op is made.

    /// The slot for a value from outside.
    int take(const lower::Value& value);

    /// The slot for the root at this place in `Graph::given()`.
    int refer(std::size_t index);

    /// A new slot, which is scratch unless it is exported.
    int make(Operand contents);

    /// A value that stands for the slot outside the group.
    lower::Value export_slot(int slot, std::vector<std::int64_t> shape);

    void add(Instruction instruction);

private:
    int add_slot(Slot slot);
};

}  // namespace ggml_openvino::cpu
