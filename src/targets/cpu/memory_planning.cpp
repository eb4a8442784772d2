// One pass backwards counts the readers of each value, and one forwards makes the ops.

#include "targets/cpu/memory_planning.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "targets/cpu/extension_op.h"

namespace ggml_openvino::cpu {
namespace {

using lower::Value;

bool is_read_by_openvino(const Value& placeholder) {
    return !placeholder.get_target_inputs().empty();
}

/// The profile goes by what comes before the dot.
std::string name_of(const FusionGroup& group) {
    const std::vector<Instruction>& instructions = group.kernel.instructions;
    const Kernel& kernel = group.anchor != nullptr ? *group.anchor : kernel_for(instructions.front().op);
    return fmt::format("{}.t{}", kernel.profile_name(), instructions.back().results.front().tensor);
}

class MemoryPlanner {
public:
    explicit MemoryPlanner(Value argument_block) : argument_block_(std::move(argument_block)) {}

    /// Counts the group as a reader of its inputs, unless nothing needs it. Later groups have been counted.
    bool count(const FusionGroup& group) {
        const auto is_read = [&](const auto& output) {
            return is_read_by_openvino(output.second) || readers_.contains(output.second);
        };
        if (!group.kernel.ordered && std::ranges::none_of(group.outputs, is_read)) {
            return false;
        }
        for (const auto& [slot, value] : group.inputs) {
            ++readers_[value];
        }
        return true;
    }

    /// Earlier groups have been made.
    void make(FusionGroup& group) {
        Wiring wiring{.inputs = {argument_block_}};
        for (const auto& [slot, value] : group.inputs) {
            plan_input(wiring, group.kernel.slots[static_cast<std::size_t>(slot)], value);
        }
        for (const auto& [slot, value] : group.outputs) {
            plan_output(wiring, group.kernel.slots[static_cast<std::size_t>(slot)], value);
        }
        const bool touches_state = group.kernel.ordered;
        if (touches_state && last_on_state_) {
            wiring.awaited.push_back(*last_on_state_);
        }
        for (const Value& edge : wiring.awaited) {
            // Any output of an op orders its reader just as well as its control edge.
            if (std::ranges::count(wiring.inputs, edge.get_node(), &Value::get_node) == 0) {
                wiring.inputs.push_back(edge);
            }
        }
        group.kernel.ordered = touches_state || !wiring.into_arena.empty();

        const auto op = std::make_shared<ExtensionOp>(wiring.inputs, group.kernel);
        op->set_friendly_name(name_of(group));
        for (std::size_t i = 0; i < wiring.outputs.size(); ++i) {
            wiring.outputs[i].replace(op->output(i));
            replaced_[wiring.outputs[i]] = op->output(i);
        }
        for (const auto& [value, index] : wiring.into_arena) {
            in_arena_[value] = {index, op->outputs().back()};
        }
        if (touches_state) {
            last_on_state_ = op->outputs().back();
        }
    }

    [[nodiscard]] Value last_control_edge() const { return last_on_state_.value_or(lower::integers({0})); }

private:
    /// How one op connects to the rest.
    struct Wiring {
        std::vector<Value> inputs;
        std::vector<Value> awaited{};  ///< Control edges.
        std::vector<Value> outputs{};  ///< The placeholders that become ports.
        std::map<Value, std::size_t> into_arena{};
    };

    struct ArenaItem {
        std::size_t index = 0;
        Value control_edge;  ///< Of the op that puts it there.
    };

    void plan_input(Wiring& wiring, Slot& slot, const Value& value) {
        if (const auto item = in_arena_.find(value); item != in_arena_.end()) {
            slot = {.kind = Slot::Kind::arena_input, .index = item->second.index};
            wiring.awaited.push_back(item->second.control_edge);
            return;
        }
        wiring.inputs.push_back(replaced_.contains(value) ? replaced_.at(value) : value);
        // Every layer reads RoPE's cos/sin table, for one. Only the first reader need see its shape.
        if (const int later = readers_.at(value) - 1; later > 0 && value.get_partial_shape().is_dynamic()) {
            put_in_arena(wiring, slot, value, later);
        }
    }

    void plan_output(Wiring& wiring, Slot& slot, const Value& placeholder) {
        if (is_read_by_openvino(placeholder)) {
            wiring.outputs.push_back(placeholder);
        } else if (readers_.contains(placeholder)) {
            slot.kind = Slot::Kind::arena_output;
            put_in_arena(wiring, slot, placeholder, readers_.at(placeholder));
        } else {
            slot.kind = Slot::Kind::scratch;
        }
    }

    void put_in_arena(Wiring& wiring, Slot& slot, const Value& value, int readers) {
        slot.index = wiring.into_arena[value] = arena_items_++;
        slot.readers = readers;
    }

    Value argument_block_;
    std::map<Value, int> readers_;     ///< How many fused kernels read each value.
    std::map<Value, Value> replaced_;  ///< The port that each placeholder became.
    std::map<Value, ArenaItem> in_arena_;
    std::size_t arena_items_ = 0;
    std::optional<Value> last_on_state_;
};

}  // namespace

Value make_extension_ops(std::vector<FusionGroup> groups, const Value& argument_block) {
    MemoryPlanner planner(argument_block);
    std::vector<FusionGroup*> needed;
    for (std::size_t i = groups.size(); i-- > 0;) {
        if (planner.count(groups[i])) {
            needed.push_back(&groups[i]);
        }
    }
    std::for_each(needed.rbegin(), needed.rend(), [&](FusionGroup* group) { planner.make(*group); });
    return planner.last_control_edge();
}

}  // namespace ggml_openvino::cpu
