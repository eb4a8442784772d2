// One pass backwards counts the readers of each value, and one forwards chains the kernels and makes the ops.

#include "targets/cpu/memory_planning.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "runtime/diagnostics.h"
#include "targets/cpu/extension_op.h"

namespace ggml_openvino::cpu {
namespace {

using lower::Value;

bool is_read_by_openvino(const Value& placeholder) {
    return !placeholder.get_target_inputs().empty();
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

    /// Earlier groups have been added.
    void add(FusionGroup& group) {
        const auto is_in_arena = [&](const auto& input) { return in_arena_.contains(input.second); };
        if (!chain_.outputs.empty() || !std::ranges::all_of(group.inputs, is_in_arena)) {
            end_chain();
        }
        const std::size_t items = in_arena_.size();
        for (const auto& [slot, value] : group.inputs) {
            plan_input(group.kernel.slots[static_cast<std::size_t>(slot)], value);
        }
        for (const auto& [slot, value] : group.outputs) {
            plan_output(group.kernel.slots[static_cast<std::size_t>(slot)], value);
        }
        if (group.kernel.ordered) {
            chain_.awaited.insert(last_on_state_.value_or(ops_.size()));
            last_on_state_ = ops_.size();
        }
        group.kernel.ordered = group.kernel.ordered || in_arena_.size() > items;
        chain_.kernels.push_back(std::move(group.kernel));
    }

    /// Returns the last control edge.
    Value finish() {
        end_chain();
        return last_on_state_ ? ops_[*last_on_state_]->outputs().back() : lower::integers({0});
    }

private:
    /// The fused kernels of the next op, and how it connects to the rest.
    struct Chain {
        std::vector<FusedKernel> kernels;
        std::vector<Value> inputs;
        std::set<std::size_t> awaited;  ///< Places among the ops, which may include its own.
        std::vector<Value> outputs;     ///< The placeholders that become ports.
    };

    struct ArenaItem {
        std::size_t index = 0;
        std::size_t op = 0;  ///< That which puts it there.
    };

    void end_chain() {
        Chain chain = std::exchange(chain_, {});
        if (chain.kernels.empty()) {
            return;
        }
        chain.inputs.insert(chain.inputs.begin(), argument_block_);
        chain.awaited.erase(ops_.size());
        for (const std::size_t earlier : chain.awaited) {
            // Any output of an op orders its reader just as well as its control edge.
            if (std::ranges::count(chain.inputs, ops_[earlier].get(), &Value::get_node) == 0) {
                chain.inputs.push_back(ops_[earlier]->outputs().back());
            }
        }
        const auto op = std::make_shared<ExtensionOp>(chain.inputs, std::move(chain.kernels));
        op->set_friendly_name(fmt::format("{}{}", runtime::self_profiled, ops_.size()));
        for (std::size_t i = 0; i < chain.outputs.size(); ++i) {
            chain.outputs[i].replace(op->output(i));
            replaced_[chain.outputs[i]] = op->output(i);
        }
        ops_.push_back(op);
    }

    void plan_input(Slot& slot, const Value& value) {
        if (const auto item = in_arena_.find(value); item != in_arena_.end()) {
            slot = {.kind = Slot::Kind::arena_input, .index = item->second.index};
            chain_.awaited.insert(item->second.op);
            return;
        }
        chain_.inputs.push_back(replaced_.contains(value) ? replaced_.at(value) : value);
        // Every layer reads RoPE's cos/sin table, for one. Only the first reader need have a port for it.
        if (const int later = readers_.at(value) - 1; later > 0) {
            put_in_arena(slot, value, later);
        }
    }

    void plan_output(Slot& slot, const Value& placeholder) {
        if (is_read_by_openvino(placeholder)) {
            chain_.outputs.push_back(placeholder);
        } else if (readers_.contains(placeholder)) {
            slot.kind = Slot::Kind::arena_output;
            put_in_arena(slot, placeholder, readers_.at(placeholder));
        } else {
            slot.kind = Slot::Kind::scratch;
        }
    }

    void put_in_arena(Slot& slot, const Value& value, int readers) {
        slot.index = in_arena_.size();
        in_arena_[value] = {slot.index, ops_.size()};
        slot.readers = readers;
    }

    Value argument_block_;
    std::map<Value, int> readers_;     ///< How many fused kernels read each value.
    std::map<Value, Value> replaced_;  ///< The port that each placeholder became.
    std::map<Value, ArenaItem> in_arena_;
    std::vector<std::shared_ptr<ov::Node>> ops_;
    Chain chain_;
    std::optional<std::size_t> last_on_state_;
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
    std::for_each(needed.rbegin(), needed.rend(), [&](FusionGroup* group) { planner.add(*group); });
    return planner.finish();
}

}  // namespace ggml_openvino::cpu
