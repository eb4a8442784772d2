// The op's side of OpenVINO's protocol: shapes, attributes, clones and threads.

#include "targets/cpu/extension_op.h"

#include <openvino/core/parallel.hpp>
#include <openvino/op/constant.hpp>

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "base/error.h"
#include "kernels/parallel/team.h"
#include "runtime/diagnostics.h"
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

std::shared_ptr<const std::vector<Interpreter>> interpreters_for(std::vector<FusedKernel> chain) {
    if (chain.empty()) {
        throw Error("an extension op has no kernels");
    }
    return std::make_shared<const std::vector<Interpreter>>(std::move_iterator(chain.begin()),
                                                            std::move_iterator(chain.end()));
}

}  // namespace

ov::element::Type carrier_type(formats::Format format) {
    if (!is_native(format)) {
        return ov::element::u8;
    }
    return format == formats::Format::f32 ? ov::element::f32 : ov::element::i32;
}

ExtensionOp::ExtensionOp(const ov::OutputVector& inputs, std::vector<FusedKernel> chain)
    : Op(inputs), chain_(interpreters_for(std::move(chain))) {
    constructor_validate_and_infer_types();
}

std::vector<FusedKernel> ExtensionOp::fused_kernels() const {
    std::vector<FusedKernel> all;
    std::ranges::transform(*chain_, std::back_inserter(all), &Interpreter::fused_kernel);
    return all;
}

void ExtensionOp::validate_and_infer_types() {
    // When OpenVINO asks for the shapes of one run, it presents that run's inputs as constants.
    std::span<const graph::Layout> geometry;
    if (const auto* known = ov::as_type<const ov::op::v0::Constant>(get_input_node_ptr(0))) {
        geometry = ArgumentBlock(memory_at(known->get_data_ptr(), known->get_byte_size())).geometry();
    }
    std::size_t output = 0;
    for (const Slot& slot : chain_->back().fused_kernel().slots) {
        if (slot.kind == Slot::Kind::output) {
            set_output_type(output++, carrier_type(slot.contents.format), shape_of(slot, geometry));
        }
    }
    if (std::ranges::any_of(*chain_, &FusedKernel::ordered, &Interpreter::fused_kernel)) {
        set_output_type(output, ov::element::i32, {1});
    }
}

bool ExtensionOp::visit_attributes(ov::AttributeVisitor& visitor) {
    std::string text = chain_ ? encode(fused_kernels()) : "";
    visitor.on_attribute("call", text);
    if (!chain_) {
        chain_ = interpreters_for(decode_chain(text));
    }
    return true;
}

std::shared_ptr<ov::Node> ExtensionOp::clone_with_new_inputs(const ov::OutputVector& inputs) const {
    auto clone = std::make_shared<ExtensionOp>();
    clone->chain_ = chain_;
    clone->set_arguments(inputs);
    clone->validate_and_infer_types();
    return clone;
}

bool ExtensionOp::evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const try {
    std::vector<Interpreter::Memory> ports;
    ports.reserve(inputs.size() + outputs.size());
    for (const ov::TensorVector* tensors : {&inputs, &std::as_const(outputs)}) {
        for (const ov::Tensor& tensor : *tensors) {
            ports.push_back(memory_at(tensor.data(), tensor.get_byte_size()));
        }
    }
    const ArgumentBlock arguments(ports.front());
    const kernels::Machine machine = current_machine();
    Prefetcher prefetcher(*chain_, arguments, machine.threads);
    const auto run_chain = [&](const kernels::Machine& team) {
        for (const Interpreter& interpreter : *chain_) {
            if (arguments.state().cancelled) {
                return;
            }
            const runtime::ProfiledKernel profiled(interpreter.label());
            interpreter.run(team, std::span(ports).first(inputs.size()),
                            std::span(ports).last(outputs.size()), prefetcher);
        }
    };
    kernels::with_team(machine, run_chain, std::bind_front(&Prefetcher::fetch_some, &prefetcher));
    return true;
} catch (const std::bad_alloc&) {
    // OpenVINO keeps only the text of an exception.
    throw Error("out of memory; try a smaller -c, -ub or model");
}

}  // namespace ggml_openvino::cpu
