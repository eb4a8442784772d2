#include "lower/group.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lower/kernel_op.h"
#include "lower/kernel_table.h"

namespace ggml_openvino::lower {

int Group::take(const Value& value) {
    const auto known =
        std::ranges::find_if(inputs_, [&](const auto& input) { return input.second == value; });
    if (known != inputs_.end()) {
        return known->first;
    }
    return inputs_.emplace(add_slot({.kind = Slot::Kind::input}), value).first->first;
}

int Group::refer(std::size_t place) {
    return add_slot({.kind = Slot::Kind::reference, .place = place});
}

int Group::make(Operand contents) {
    contents.packed = true;
    return add_slot({.kind = Slot::Kind::scratch, .contents = contents});
}

int Group::add_slot(Slot slot) {
    call_.slots.push_back(std::move(slot));
    return static_cast<int>(call_.slots.size() - 1);
}

void Group::export_slot(int slot, std::vector<std::int64_t> shape) {
    Slot& exported = call_.slots[static_cast<std::size_t>(slot)];
    exported.kind = Slot::Kind::output;
    exported.shape = std::move(shape);
}

void Group::add(Step step) {
    if (find_kernel(step.kernel).heavy) {
        heavy_kernel_ = step.kernel;
    }
    call_.steps.push_back(std::move(step));
}

std::map<int, Value> Group::close(const Value& frame, Value& token) {
    const auto [call, inputs, heavy_kernel] = std::exchange(*this, {});
    if (!call.ordered && std::ranges::count(call.slots, Slot::Kind::output, &Slot::kind) == 0) {
        return {};
    }
    std::vector<Value> arguments{frame};
    for (const auto& input : inputs) {
        arguments.push_back(input.second);
    }
    // Any other output of the op that gave the token orders this one just as well.
    const auto follows = [&](const Value& input) { return input.get_node() == token.get_node(); };
    if (call.ordered && std::ranges::none_of(arguments, follows)) {
        arguments.push_back(token);
    }
    const auto op = std::make_shared<KernelOp>(arguments, call);
    op->set_friendly_name(fmt::format("{}.t{}",
                                      heavy_kernel.empty() ? call.steps.front().kernel : heavy_kernel,
                                      call.steps.back().results.front().tensor));

    std::map<int, Value> exported;
    for (int slot = 0; std::cmp_less(slot, call.slots.size()); ++slot) {
        if (call.slots[static_cast<std::size_t>(slot)].kind == Slot::Kind::output) {
            exported.emplace(slot, op->output(exported.size()));
        }
    }
    if (call.ordered) {
        token = op->output(exported.size());
    }
    return exported;
}

}  // namespace ggml_openvino::lower
