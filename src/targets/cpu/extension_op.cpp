// The op's side of OpenVINO's protocol: shapes, attributes, clones and threads.

#include "targets/cpu/extension_op.h"

#include <openvino/core/parallel.hpp>
#include <openvino/op/constant.hpp>

#include <span>
#include <utility>
#include <vector>

#include "targets/cpu/argument_block.h"

namespace ggml_openvino::cpu {
namespace {

/// Views have no const form. Inputs are only read.
Interpreter::Memory memory_at(const void* data, std::size_t size) {
    return {static_cast<std::byte*>(const_cast<void*>(data)), size};
}

ov::PartialShape shape_of(const Slot& slot, std::span<const graph::Layout> geometry) {
    if (geometry.empty()) {
        return slot.shape;
    }
    const graph::Layout layout = slot.contents.layout(geometry);
    if (!is_native(slot.contents.format)) {
        return {slot.contents.extent(layout)};
    }
    return {layout.ne[3], layout.ne[2], layout.ne[1], layout.ne[0]};
}

/// The threads are those of the OpenVINO stream that runs the op.
kernels::Machine current_machine() {
    const auto fork = [](int count, const std::function<void(int)>& work) {
        ov::parallel_nt_static(count, [&](int member, int /*count*/) { work(member); });
    };
    return {.isa = kernels::this_thread().isa, .threads = parallel_get_max_threads(), .fork = fork};
}

}  // namespace

ov::element::Type carrier_type(formats::Format format) {
    if (!is_native(format)) {
        return ov::element::u8;
    }
    return format == formats::Format::f32 ? ov::element::f32 : ov::element::i32;
}

ExtensionOp::ExtensionOp(const ov::OutputVector& inputs, FusedKernel fused)
    : Op(inputs), interpreter_(std::make_shared<const Interpreter>(std::move(fused))) {
    constructor_validate_and_infer_types();
}

void ExtensionOp::validate_and_infer_types() {
    // When OpenVINO asks for the shapes of one run, it presents that run's inputs as constants.
    std::span<const graph::Layout> geometry;
    if (const auto* known = ov::as_type<const ov::op::v0::Constant>(get_input_node_ptr(0))) {
        geometry = ArgumentBlock(memory_at(known->get_data_ptr(), known->get_byte_size())).geometry();
    }
    std::size_t output = 0;
    for (const Slot& slot : fused_kernel().slots) {
        if (slot.kind == Slot::Kind::output) {
            set_output_type(output++, carrier_type(slot.contents.format), shape_of(slot, geometry));
        }
    }
    if (fused_kernel().ordered) {
        set_output_type(output, ov::element::i32, {1});
    }
}

bool ExtensionOp::visit_attributes(ov::AttributeVisitor& visitor) {
    std::string text = interpreter_ ? fused_kernel().encode() : "";
    visitor.on_attribute("call", text);
    if (!interpreter_) {
        interpreter_ = std::make_shared<const Interpreter>(FusedKernel::decode(text));
    }
    return true;
}

std::shared_ptr<ov::Node> ExtensionOp::clone_with_new_inputs(const ov::OutputVector& inputs) const {
    auto clone = std::make_shared<ExtensionOp>();
    clone->interpreter_ = interpreter_;
    clone->set_arguments(inputs);
    clone->validate_and_infer_types();
    return clone;
}

bool ExtensionOp::evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const {
    std::vector<Interpreter::Memory> ports;
    ports.reserve(inputs.size() + outputs.size());
    for (const ov::TensorVector* tensors : {&inputs, &std::as_const(outputs)}) {
        for (const ov::Tensor& tensor : *tensors) {
            ports.push_back(memory_at(tensor.data(), tensor.get_byte_size()));
        }
    }
    interpreter_->run(current_machine(), std::span(ports).first(inputs.size()),
                      std::span(ports).last(outputs.size()));
    return true;
}

}  // namespace ggml_openvino::cpu
