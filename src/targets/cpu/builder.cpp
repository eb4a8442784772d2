// A root is in one of three places: in ggml's memory, in a slot of the open fusion group, or in a value.

#include "targets/cpu/builder.h"

#include <openvino/core/model.hpp>
#include <openvino/op/result.hpp>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "targets/cpu/argument_block.h"
#include "targets/cpu/extension_op.h"
#include "targets/cpu/memory_planning.h"
#include "targets/cpu/ports.h"

namespace ggml_openvino::cpu {
namespace {

using formats::Format;
using graph::Guard;
using graph::Role;
using graph::TensorId;
using lower::Value;

constexpr graph::Operation copy{graph::Name("CPY")};

Format carried_by(const Value& value) {
    return value.get_element_type() == ov::element::i32 ? Format::i32 : Format::f32;
}

std::shared_ptr<ov::op::v0::Parameter> parameter(ov::element::Type type, const ov::PartialShape& shape) {
    return std::make_shared<ov::op::v0::Parameter>(type, shape);
}

}  // namespace

CpuBuilder::CpuBuilder(const graph::Graph& graph, graph::Assumptions& assumptions)
    : graph_(graph),
      assumptions_(assumptions),
      uses_(graph),
      given_(graph.given()),
      argument_block_(parameter(ov::element::i32, ov::Shape{ArgumentBlock::words_for(graph)})),
      runtime_scalars_(parameter(ov::element::f32, {-1})),
      sizes_(assumptions, *this) {}

bool CpuBuilder::lower(lower::Lowering& l, const graph::Node& node) {
    node_ = &node;
    const Kernel* kernel = find_kernel(node.op);
    if (kernel == nullptr || (kernel->fusion == Fusion::epilogue && !can_fuse(node)) ||
        (kernel->accepts != nullptr && !kernel->accepts(graph::signature(graph_, node)))) {
        return false;
    }
    if (kernel->pattern != nullptr) {
        kernel->pattern(*this, l, node);
        return true;
    }
    std::vector<KernelSource> sources(node.sources.begin(), node.sources.begin() + kernel->sources);
    while (!sources.empty() && sources.back().tensor == graph::absent) {
        sources.pop_back();
    }
    if (kernel->f32_source) {
        sources[*kernel->f32_source] = as_f32(node.sources[*kernel->f32_source]);
    }
    emit(node.op, sources, {node.result});
    return true;
}

bool CpuBuilder::can_fuse(const graph::Node& node) const {
    return std::ranges::any_of(node.sources, [&](TensorId source) {
        return source != graph::absent && (graph_[graph_[source].root].role == Role::state ||
                                           from_kernels_.contains(graph_[source].root));
    });
}

KernelSource CpuBuilder::as_f32(TensorId tensor) {
    return format(tensor) == Format::f32 ? KernelSource(tensor) : KernelSource(tensor, read(tensor));
}

void CpuBuilder::emit(const graph::Operation& op, const std::vector<KernelSource>& sources,
                      const std::vector<TensorId>& results) {
    const Kernel& kernel = kernel_for(op);
    if (kernel.fusion == Fusion::anchor && group_.anchor != nullptr) {
        close_group();
    }
    Instruction instruction{op, {}, {}};
    for (const KernelSource& source : sources) {
        const Operand operand = instruction.sources.emplace_back(locate(source));
        if (kernel.streams_weights && !source.value &&
            graph_[graph_[source.tensor].root].role == Role::weight &&
            !contents_.contains(graph_[source.tensor].root)) {
            group_.kernel.streamed.push_back(operand);
        }
    }
    for (const TensorId result : results) {
        instruction.results.push_back(locate_result(result));
    }
    group_.add(std::move(instruction));
}

std::optional<Value> CpuBuilder::dense_contents(TensorId root) {
    if (graph_[root].role == Role::state || !is_native(format(root)) || referenced_.contains(root)) {
        return std::nullopt;
    }
    if (in_group_.contains(root)) {
        close_group();
    }
    if (!contents_.contains(root)) {
        if (!assumptions_.assume(Guard::whole(root))) {
            return std::nullopt;
        }
        contents_[root] = ports_[root] = parameter(carrier_type(format(root)), sizes_.known(root));
    }
    return contents_.at(root);
}

Value CpuBuilder::read(TensorId tensor) {
    const TensorId root = graph_[tensor].root;
    if (const std::optional<Value> memory = dense_contents(root);
        memory && assumptions_.assume(Guard::whole(tensor))) {
        return sizes_.reshaped(*memory, root, tensor);
    }
    // A kernel gathers the view's elements, and converts them.
    Operand packed{tensor, lower::value_format(graph_[tensor]), /*packed=*/true};
    packed.slot = group_.make(packed);
    group_.add({copy, {locate(tensor)}, {packed}});
    Value value = export_slot(packed.slot, tensor, packed.format);
    close_group();
    return value;
}

Value CpuBuilder::read_ids(const graph::Node& node, std::size_t /*source*/, graph::Number /*count*/,
                           formats::IdKind /*kind*/) {
    throw Error("{} takes ids, which only a kernel can check on the cpu target, and it has none",
                node.op.name.text());
}

void CpuBuilder::write(TensorId tensor, const Value& value) {
    const TensorId root = graph_[tensor].root;
    if (tensor == root) {
        assumptions_.require(Guard::whole(root));
    }
    if (graph_[root].role != Role::state && format(root) == carried_by(value) &&
        (tensor == root || assumptions_.assume(Guard::whole(tensor)))) {
        in_group_.erase(root);
        from_kernels_.erase(root);
        contents_[root] = sizes_.reshaped(value, tensor, root);
        return;
    }
    emit(copy, {{tensor, value}}, {tensor});
}

int CpuBuilder::refer(TensorId root) {
    const auto found = std::ranges::find(given_, root);
    if (found == given_.end()) {
        throw Error("t{} is read before it is made", root);
    }
    referenced_.insert(root);
    return group_.refer(static_cast<std::size_t>(found - given_.begin()));
}

Operand CpuBuilder::locate(TensorId tensor) {
    const TensorId root = graph_[tensor].root;
    if (graph_[root].role == Role::state) {
        group_.kernel.ordered = true;
    }
    Operand operand{tensor, format(tensor)};
    if (in_group_.contains(root)) {
        operand.slot = in_group_.at(root);
    } else if (contents_.contains(root)) {
        operand.slot = group_.take(contents_.at(root));
    } else {
        operand.slot = refer(root);
    }
    return operand;
}

Operand CpuBuilder::locate(const KernelSource& source) {
    if (source.value) {
        return {source.tensor, carried_by(*source.value), /*packed=*/true, group_.take(*source.value)};
    }
    return source.tensor != graph::absent ? locate(source.tensor) : Operand{};
}

Operand CpuBuilder::locate_result(TensorId tensor) {
    const TensorId root = graph_[tensor].root;
    if (graph_[root].role != Role::state && !in_group_.contains(root)) {
        assumptions_.require(Guard::whole(root));
        const Operand made{root, format(root), /*packed=*/true, group_.make({root, format(root)})};
        if (tensor != root) {
            // A value never changes, so the write goes to a copy.
            group_.add({copy, {locate(root)}, {made}});
        }
        in_group_.emplace(root, made.slot);
        from_kernels_.insert(root);
    }
    return locate(tensor);
}

Value CpuBuilder::export_slot(int slot, TensorId tensor, Format format) {
    return group_.export_slot(slot, is_native(format) ? sizes_.known(tensor) : std::vector<std::int64_t>{-1});
}

void CpuBuilder::close_group() {
    for (const auto& [root, slot] : std::exchange(in_group_, {})) {
        if (graph_[root].role == Role::output || (node_ != nullptr && uses_.is_used_from(root, *node_))) {
            contents_[root] = export_slot(slot, root, format(root));
        }
    }
    closed_groups_.push_back(std::exchange(group_, {}));
}

lower::Lowered CpuBuilder::finish() {
    node_ = nullptr;
    close_group();
    CpuPorts forms;
    ov::ParameterVector inputs{argument_block_, runtime_scalars_};
    for (const TensorId root : given_) {
        forms.given.push_back(ports_.contains(root) ? PortForm::dense : PortForm::reference);
        if (ports_.contains(root)) {
            inputs.push_back(ports_.at(root));
        }
    }
    ov::ResultVector outputs;
    for (const TensorId root : graph_.returned()) {
        const Value& value = contents_.at(root);
        forms.returned.push_back(value.get_element_type() == ov::element::u8 ? PortForm::bytes
                                                                             : PortForm::dense);
        outputs.push_back(std::make_shared<ov::op::v0::Result>(value));
    }
    outputs.push_back(
        std::make_shared<ov::op::v0::Result>(make_extension_ops(std::move(closed_groups_), argument_block_)));
    return {std::make_shared<ov::Model>(outputs, inputs, "ggml"), forms.encode()};
}

}  // namespace ggml_openvino::cpu
