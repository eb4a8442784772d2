#include "lower/kernel_op.h"

#include <openvino/core/parallel.hpp>
#include <openvino/op/constant.hpp>

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.h"
#include "graph/geometry.h"

namespace ggml_openvino::lower {
namespace {

using graph::Layout;
using Layouts = std::span<const Layout>;
using Placement = Destination::Placement;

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

kernels::View view_of(const Operand& operand, const ov::Tensor& memory, Layouts geometry) {
    const Layout layout = layout_of(operand, geometry);
    kernels::View view{.format = operand.format, .ne = layout.ne, .nb = layout.nb};
    if (view.empty()) {
        return view;
    }
    const std::int64_t end = layout.offset + extent_of(operand, layout);
    if (std::cmp_greater(end, memory.get_byte_size())) {
        throw Error("t{} ends at byte {} of memory that has {}", operand.tensor, end, memory.get_byte_size());
    }
    // State is written through an input.
    view.data = static_cast<std::byte*>(const_cast<void*>(memory.data())) + layout.offset;
    return view;
}

ov::PartialShape fresh_shape(const Destination& destination, Layouts geometry) {
    if (geometry.empty()) {
        return destination.shape;
    }
    const Layout layout = layout_of(destination.operand, geometry);
    if (!is_native(destination.operand.format)) {
        return {extent_of(destination.operand, layout)};
    }
    return {layout.ne[3], layout.ne[2], layout.ne[1], layout.ne[0]};
}

/// The threads are those of the OpenVINO stream that runs the op.
kernels::Machine current_machine() {
    static const kernels::Isa best = kernels::available_isas().back();
    const auto fork = [](int count, const std::function<void(int)>& work) {
        ov::parallel_nt_static(count, [&](int member, int /*count*/) { work(member); });
    };
    return {.isa = best, .threads = parallel_get_max_threads(), .fork = fork};
}

}  // namespace

ov::element::Type element_type(kernels::Format format) {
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
    const Kernel kernel = find_kernel(call.kernel);
    plan_ = std::make_shared<const Plan>(Plan{std::move(call), kernel});
}

void KernelOp::validate_and_infer_types() {
    // When OpenVINO asks for the shapes of one run, it presents that run's inputs as constants.
    Layouts geometry;
    if (const auto* known = ov::as_type<const ov::op::v0::Constant>(get_input_node_ptr(0))) {
        geometry = as_layouts(known->get_data_ptr(), known->get_byte_size());
    }
    const auto present = [](const Operand& source) { return source.tensor != graph::absent; };
    auto input = 1 + static_cast<std::size_t>(std::ranges::count_if(call().sources, present));
    std::size_t output = 0;
    for (const Destination& destination : call().destinations) {
        if (destination.placement == Placement::fresh) {
            set_output_type(output++, element_type(destination.operand.format),
                            fresh_shape(destination, geometry));
            continue;
        }
        if (destination.placement == Placement::updated) {
            set_output_type(output++, get_input_element_type(input), get_input_partial_shape(input));
        }
        ++input;
    }
    if (call().ordered) {
        set_output_type(output, ov::element::i32, {1});
    }
}

bool KernelOp::visit_attributes(ov::AttributeVisitor& visitor) {
    std::string text = plan_ ? encode(call()) : "";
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
    const Layouts geometry = as_layouts(inputs[0].data(), inputs[0].get_byte_size());
    auto input = inputs.begin() + 1;
    auto output = outputs.begin();

    std::vector<std::optional<kernels::View>> sources;
    sources.reserve(call().sources.size());
    for (const Operand& source : call().sources) {
        sources.emplace_back();
        if (source.tensor != graph::absent) {
            sources.back() = view_of(source, *input++, geometry);
        }
    }

    std::vector<kernels::View> destinations;
    destinations.reserve(call().destinations.size());
    for (const Destination& destination : call().destinations) {
        if (destination.placement == Placement::updated) {
            input++->copy_to(*output);
        }
        const ov::Tensor& memory = destination.placement == Placement::in_place ? *input++ : *output++;
        destinations.push_back(view_of(destination.operand, memory, geometry));
    }

    plan_->kernel({current_machine(), sources, destinations, call().arguments});
    return true;
}

}  // namespace ggml_openvino::lower
