// A placeholder is a Parameter that belongs to no model. Memory planning replaces each.

#include "targets/cpu/fusion_group.h"

#include <openvino/op/parameter.hpp>

#include <algorithm>
#include <utility>

#include "targets/cpu/extension_op.h"

namespace ggml_openvino::cpu {

int FusionGroup::take(const lower::Value& value) {
    const auto known = std::ranges::find_if(inputs, [&](const auto& input) { return input.second == value; });
    if (known != inputs.end()) {
        return known->first;
    }
    return inputs.emplace(add_slot({.kind = Slot::Kind::input}), value).first->first;
}

int FusionGroup::refer(std::size_t index) {
    return add_slot({.kind = Slot::Kind::reference, .index = index});
}

int FusionGroup::make(Operand contents) {
    contents.packed = true;
    return add_slot({.kind = Slot::Kind::scratch, .contents = contents});
}

int FusionGroup::add_slot(Slot slot) {
    kernel.slots.push_back(std::move(slot));
    return static_cast<int>(kernel.slots.size() - 1);
}

lower::Value FusionGroup::export_slot(int slot, std::vector<std::int64_t> shape) {
    Slot& exported = kernel.slots[static_cast<std::size_t>(slot)];
    exported.kind = Slot::Kind::output;
    exported.shape = std::move(shape);
    return outputs[slot] = lower::make<ov::op::v0::Parameter>(carrier_type(exported.contents.format),
                                                              ov::PartialShape(exported.shape));
}

void FusionGroup::add(Instruction instruction) {
    if (const Kernel& row = kernel_for(instruction.op); row.fusion == Fusion::anchor) {
        anchor = &row;
    }
    kernel.instructions.push_back(std::move(instruction));
}

}  // namespace ggml_openvino::cpu
