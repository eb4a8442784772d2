#include "lower/handover.h"

#include <openvino/core/model.hpp>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "lower/kernel_op.h"
#include "lower/value.h"

namespace ggml_openvino::lower {
namespace {

using Kind = Slot::Kind;

class Handover {
public:
    explicit Handover(const ov::NodeVector& nodes) {
        for (const auto& node : nodes) {
            for (const Value& input : node->input_values()) {
                ++(ov::is_type<KernelOp>(node) ? readers_[input].kernels : readers_[input].others);
            }
        }
    }

    /// Puts another op in this one's place. All that it reads from have been replaced.
    void replace(KernelOp& old) {
        Draft draft{.call = old.call(), .inputs = {old.input_value(0)}};
        std::size_t input = 1;
        std::size_t output = 0;
        for (Slot& slot : draft.call.slots) {
            if (slot.kind == Kind::input) {
                take(draft, slot, old.input_value(input++));
            } else if (slot.kind == Kind::output) {
                give(draft, slot, old.output(output++));
            }
        }
        if (input < old.get_input_size()) {
            draft.wait_for(old.input_value(input));
        }
        if (old.call().ordered) {
            draft.outputs.push_back(old.output(output));
        }
        draft.call.ordered = old.call().ordered || !draft.stashed.empty();
        draft.inputs.insert(draft.inputs.end(), draft.tokens.begin(), draft.tokens.end());

        const auto op = std::make_shared<KernelOp>(draft.inputs, draft.call);
        op->set_friendly_name(old.get_friendly_name());
        for (std::size_t i = 0; i < draft.outputs.size(); ++i) {
            readers_[op->output(i)] = readers_[draft.outputs[i]];
            draft.outputs[i].replace(op->output(i));
        }
        for (const auto& [value, name] : draft.stashed) {
            stashed_[value] = {name, op->outputs().back()};
        }
    }

private:
    struct Readers {
        int kernels = 0;
        int others = 0;
    };

    struct Stashed {
        std::size_t name = 0;
        Value token;  ///< Of the op that put it there.
    };

    struct Draft {
        Call call;
        std::vector<Value> inputs;
        std::vector<Value> tokens{};
        std::vector<Value> outputs{};  ///< Those of the old op that remain.
        std::map<Value, std::size_t> stashed{};

        void wait_for(const Value& token) {
            if (std::ranges::count(tokens, token) == 0) {
                tokens.push_back(token);
            }
        }
    };

    void take(Draft& draft, Slot& slot, const Value& value) {
        if (const auto found = stashed_.find(value); found != stashed_.end()) {
            slot = {.kind = Kind::fetched, .place = found->second.name};
            draft.wait_for(found->second.token);
            return;
        }
        draft.inputs.push_back(value);
        // Every layer reads RoPE's waves, say. Only the first need see their shape.
        if (const int later = readers_[value].kernels - 1;
            later > 0 && value.get_partial_shape().is_dynamic()) {
            stash(draft, slot, value, later);
        }
    }

    void give(Draft& draft, Slot& slot, const Value& value) {
        const Readers readers = readers_[value];
        if (readers.others > 0) {
            draft.outputs.push_back(value);
        } else if (readers.kernels > 0) {
            slot.kind = Kind::stashed;
            stash(draft, slot, value, readers.kernels);
        } else {
            slot.kind = Kind::scratch;
        }
    }

    void stash(Draft& draft, Slot& slot, const Value& value, int readers) {
        slot.place = draft.stashed[value] = names_++;
        slot.readers = readers;
    }

    std::map<Value, Readers> readers_;
    std::map<Value, Stashed> stashed_;
    std::size_t names_ = 0;
};

}  // namespace

void hand_over_through_stash(const ov::Model& model) {
    const ov::NodeVector nodes = model.get_ordered_ops();
    Handover handover(nodes);
    for (const auto& node : nodes) {
        if (auto* op = ov::as_type<KernelOp>(node.get())) {
            handover.replace(*op);
        }
    }
}

}  // namespace ggml_openvino::lower
