#include "lower/kernel_op.h"

#include <openvino/core/parallel.hpp>
#include <openvino/op/constant.hpp>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "base/error.h"
#include "graph/geometry.h"
#include "kernels/scratch.h"
#include "kernels/tasks.h"
#include "lower/lower.h"
#include "lower/stash.h"

namespace ggml_openvino::lower {
namespace {

using graph::Layout;
using Layouts = std::span<const Layout>;
using Memory = std::span<std::byte>;

Layouts as_layouts(const void* data, std::size_t bytes) {
    return {static_cast<const Layout*>(data), bytes / sizeof(Layout)};
}

Layout layout_of(const Operand& operand, Layouts geometry) {
    const auto index = static_cast<std::size_t>(operand.tensor);
    if (index >= geometry.size()) {
        throw Error("a kernel names tensor {} of {}", operand.tensor, geometry.size());
    }
    const kernels::FormatInfo& format = kernels::info(operand.format);
    return operand.packed ? Layout::packed(geometry[index].ne, format.block_elements, format.block_bytes)
                          : geometry[index];
}

std::int64_t extent_of(const Operand& operand, const Layout& layout) {
    const kernels::FormatInfo& format = kernels::info(operand.format);
    return layout.extent(format.block_elements, format.block_bytes);
}

kernels::View view_of(const Operand& operand, Memory memory, Layouts geometry) {
    if (operand.tensor == graph::absent) {
        const std::int64_t element = kernels::info(operand.format).block_bytes;
        return {memory.data(), operand.format, {std::ssize(memory) / element, 1, 1, 1}, {element}};
    }
    const Layout layout = layout_of(operand, geometry);
    kernels::View view{.format = operand.format, .ne = layout.ne, .nb = layout.nb};
    if (view.empty()) {
        return view;
    }
    const std::int64_t end = layout.offset + extent_of(operand, layout);
    if (end > std::ssize(memory)) {
        throw Error("t{} ends at byte {} of memory that has {}", operand.tensor, end, memory.size());
    }
    view.data = memory.data() + layout.offset;
    return view;
}

Memory memory_of(const ov::Tensor& tensor) {
    // Views have no const form. Inputs are only read.
    return {static_cast<std::byte*>(const_cast<void*>(tensor.data())), tensor.get_byte_size()};
}

Memory referenced(Memory frame, std::size_t place) {
    Reference reference;
    if (place + sizeof reference > frame.size()) {
        throw Error("a kernel looks for a reference at byte {} of {}", place, frame.size());
    }
    std::memcpy(&reference, &frame[place], sizeof reference);
    return {reference.data, static_cast<std::size_t>(reference.size)};
}

std::int64_t size_of(const Slot& slot, Layouts geometry) {
    return extent_of(slot.contents, layout_of(slot.contents, geometry));
}

std::int64_t scratch_size_of(const Slot& slot, Layouts geometry) {
    constexpr std::int64_t cache_line = 64;
    return slot.kind == Slot::Kind::scratch ? kernels::round_up(size_of(slot, geometry), cache_line) : 0;
}

ov::PartialShape shape_of(const Slot& slot, Layouts geometry) {
    if (geometry.empty()) {
        return slot.shape;
    }
    if (!is_native(slot.contents.format)) {
        return {size_of(slot, geometry)};
    }
    const Layout layout = layout_of(slot.contents, geometry);
    return {layout.ne[3], layout.ne[2], layout.ne[1], layout.ne[0]};
}

/// The memory of each of the call's slots. `spare` has room for all its scratch.
std::vector<Memory> open_slots(const Call& call, const ov::TensorVector& inputs,
                               const ov::TensorVector& outputs, std::byte* spare, Stash& stash) {
    const Memory frame = memory_of(inputs[0]);
    const Layouts geometry = as_layouts(frame.data(), frame.size());
    std::vector<Memory> slots;
    slots.reserve(call.slots.size());
    auto input = inputs.begin() + 1;
    auto output = outputs.begin();
    for (const Slot& slot : call.slots) {
        switch (slot.kind) {
            case Slot::Kind::input:
                slots.push_back(memory_of(*input++));
                if (slot.readers > 0) {
                    std::ranges::copy(slots.back(),
                                      stash.put(slot.place, std::ssize(slots.back()), slot.readers).begin());
                }
                break;
            case Slot::Kind::reference:
                slots.push_back(referenced(frame, slot.place));
                break;
            case Slot::Kind::output:
                slots.push_back(memory_of(*output++));
                break;
            case Slot::Kind::scratch:
                spare += slots.emplace_back(spare, scratch_size_of(slot, geometry)).size();
                break;
            case Slot::Kind::stashed:
                slots.push_back(stash.put(slot.place, size_of(slot, geometry), slot.readers));
                break;
            case Slot::Kind::fetched:
                slots.push_back(stash.get(slot.place));
                break;
        }
    }
    return slots;
}

/// The threads are those of the OpenVINO stream that runs the op.
kernels::Machine current_machine() {
    const auto fork = [](int count, const std::function<void(int)>& work) {
        ov::parallel_nt_static(count, [&](int member, int /*count*/) { work(member); });
    };
    return {.isa = kernels::this_thread().isa, .threads = parallel_get_max_threads(), .fork = fork};
}

}  // namespace

ov::element::Type carrier_type(kernels::Format format) {
    if (!is_native(format)) {
        return ov::element::u8;
    }
    return format == kernels::Format::f32 ? ov::element::f32 : ov::element::i32;
}

KernelOp::KernelOp(const ov::OutputVector& inputs, Call call) : Op(inputs) {
    set_call(std::move(call));
    constructor_validate_and_infer_types();
}

void KernelOp::set_call(Call call) {
    std::vector<const Kernel*> kernels;
    kernels.reserve(call.steps.size());
    for (const Step& step : call.steps) {
        kernels.push_back(&find_kernel(step.kernel));
    }
    plan_ = std::make_shared<const Plan>(Plan{std::move(call), std::move(kernels)});
}

void KernelOp::validate_and_infer_types() {
    // When OpenVINO asks for the shapes of one run, it presents that run's inputs as constants.
    Layouts geometry;
    if (const auto* known = ov::as_type<const ov::op::v0::Constant>(get_input_node_ptr(0))) {
        geometry = as_layouts(known->get_data_ptr(), known->get_byte_size());
    }
    std::size_t output = 0;
    for (const Slot& slot : plan_->call.slots) {
        if (slot.kind == Slot::Kind::output) {
            set_output_type(output++, carrier_type(slot.contents.format), shape_of(slot, geometry));
        }
    }
    if (plan_->call.ordered) {
        set_output_type(output, ov::element::i32, {1});
    }
}

bool KernelOp::visit_attributes(ov::AttributeVisitor& visitor) {
    std::string text = plan_ ? encode(plan_->call) : "";
    visitor.on_attribute("call", text);
    if (!plan_) {
        set_call(decode_call(text));
    }
    return true;
}

std::shared_ptr<ov::Node> KernelOp::clone_with_new_inputs(const ov::OutputVector& inputs) const {
    auto clone = std::make_shared<KernelOp>();
    clone->plan_ = plan_;
    clone->set_arguments(inputs);
    clone->validate_and_infer_types();
    return clone;
}

bool KernelOp::evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const {
    const Memory frame = memory_of(inputs[0]);
    const Layouts geometry = as_layouts(frame.data(), frame.size());
    const Call& call = plan_->call;
    Stash& stash = *reinterpret_cast<Stash*>(referenced(frame, frame.size() - sizeof(Reference)).data());
    std::int64_t scratch_size = 0;
    for (const Slot& slot : call.slots) {
        scratch_size += scratch_size_of(slot, geometry);
    }
    const kernels::Scratch scratch(scratch_size);
    const std::vector<Memory> slots = open_slots(call, inputs, outputs, scratch.bytes(), stash);

    const auto find = [&](const Operand& operand) {
        return view_of(operand, slots.at(static_cast<std::size_t>(operand.slot)), geometry);
    };
    const kernels::Machine machine = current_machine();
    std::vector<std::optional<kernels::View>> sources;
    std::vector<kernels::View> results;
    for (std::size_t i = 0; i < call.steps.size(); ++i) {
        const Step& step = call.steps[i];
        sources.resize(step.sources.size());
        results.resize(step.results.size());
        std::ranges::transform(step.sources, sources.begin(), [&](const Operand& source) {
            return source.slot >= 0 ? std::optional(find(source)) : std::nullopt;
        });
        std::ranges::transform(step.results, results.begin(), find);
        plan_->kernels[i]->run({machine, sources, results, step.arguments});
    }
    for (const Slot& slot : call.slots) {
        if (slot.kind == Slot::Kind::fetched) {
            stash.release(slot.place);
        }
    }
    return true;
}

}  // namespace ggml_openvino::lower
