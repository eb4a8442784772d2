// Each operand is held against the size of its slot before a kernel sees it.

#include "targets/cpu/interpreter.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "kernels/parallel/scratch.h"
#include "kernels/parallel/tasks.h"
#include "kernels/small_vector.h"
#include "targets/cpu/arena.h"
#include "targets/cpu/argument_block.h"

namespace ggml_openvino::cpu {
namespace {

using Layouts = std::span<const graph::Layout>;
using Memory = Interpreter::Memory;
using kernels::SmallVector;

kernels::View view_of(const Operand& operand, Memory memory, Layouts geometry) {
    if (operand.tensor == graph::absent) {
        const std::int64_t element = formats::info(operand.format).block_bytes;
        return {memory.data(), operand.format, {std::ssize(memory) / element, 1, 1, 1}, {element}};
    }
    const graph::Layout layout = operand.layout(geometry);
    kernels::View view{.format = operand.format, .ne = layout.ne, .nb = layout.nb};
    if (view.empty()) {
        return view;
    }
    const std::int64_t end = layout.offset + operand.extent(layout);
    if (end > std::ssize(memory)) {
        throw Error("t{} ends at byte {} of memory that has {}", operand.tensor, end, memory.size());
    }
    view.data = memory.data() + layout.offset;
    return view;
}

std::int64_t size_of(const Slot& slot, Layouts geometry) {
    return slot.contents.extent(slot.contents.layout(geometry));
}

std::int64_t scratch_size_of(const Slot& slot, Layouts geometry) {
    constexpr std::int64_t cache_line = 64;
    return slot.kind == Slot::Kind::scratch ? kernels::round_up(size_of(slot, geometry), cache_line) : 0;
}

/// The memory of each slot. `spare` has room for all the scratch.
SmallVector<Memory> open_slots(const FusedKernel& fused, const ArgumentBlock& arguments, const Memory* input,
                               const Memory* output, std::byte* spare) {
    Arena& arena = arguments.state().arena;
    SmallVector<Memory> slots;
    for (const Slot& slot : fused.slots) {
        switch (slot.kind) {
            case Slot::Kind::input:
                slots.push_back(*input++);
                if (slot.readers > 0) {
                    std::ranges::copy(slots.back(),
                                      arena.put(slot.index, std::ssize(slots.back()), slot.readers).begin());
                }
                break;
            case Slot::Kind::output:
                slots.push_back(*output++);
                break;
            case Slot::Kind::reference:
                slots.push_back(arguments.buffer(slot.index));
                break;
            case Slot::Kind::scratch:
                spare += slots.emplace_back(spare, scratch_size_of(slot, arguments.geometry())).size();
                break;
            case Slot::Kind::arena_input:
                slots.push_back(arena.get(slot.index));
                break;
            case Slot::Kind::arena_output:
                slots.push_back(arena.put(slot.index, size_of(slot, arguments.geometry()), slot.readers));
                break;
        }
    }
    return slots;
}

}  // namespace

Interpreter::Interpreter(FusedKernel fused) : fused_(std::move(fused)) {
    kernels_.reserve(fused_.instructions.size());
    for (const Instruction& instruction : fused_.instructions) {
        const Kernel& kernel = *kernels_.emplace_back(&kernel_for(instruction.op));
        if (label_.empty() || kernel.fusion == Fusion::anchor) {
            label_ = kernel.profile_name();
        }
    }
}

void Interpreter::run(const kernels::Machine& machine, std::span<const Memory> inputs,
                      std::span<const Memory> outputs, Prefetcher& prefetcher) const {
    const ArgumentBlock arguments(inputs.front());
    const Layouts geometry = arguments.geometry();
    std::int64_t scratch_size = 0;
    for (const Slot& slot : fused_.slots) {
        scratch_size += scratch_size_of(slot, geometry);
    }
    const kernels::Scratch scratch(scratch_size);
    const SmallVector<Memory> slots =
        open_slots(fused_, arguments, inputs.data() + 1, outputs.data(), scratch.bytes());

    const auto find = [&](const Operand& operand) {
        return view_of(operand, slots.at(static_cast<std::size_t>(operand.slot)), geometry);
    };
    SmallVector<std::optional<kernels::View>> sources;
    SmallVector<kernels::View> results;
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
        const Instruction& instruction = fused_.instructions[i];
        sources.resize(instruction.sources.size());
        results.resize(instruction.results.size());
        std::ranges::transform(instruction.sources, sources.begin(), [&](const Operand& source) {
            return source.slot >= 0 ? std::optional(find(source)) : std::nullopt;
        });
        std::ranges::transform(instruction.results, results.begin(), find);
        kernels_[i]->run(
            {machine, instruction.op, {sources.data(), sources.size()}, {results.data(), results.size()}});
        if (kernels_[i]->streams_weights) {
            prefetcher.passed(*this);
        }
    }
    for (const Slot& slot : fused_.slots) {
        if (slot.kind == Slot::Kind::arena_input) {
            arguments.state().arena.release(slot.index);
        }
    }
}

}  // namespace ggml_openvino::cpu
