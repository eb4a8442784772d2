// In steady generation, each write to resident state is the only one to its part, and goes straight there.
// The others go to scratch on the device, and are copied in ggml's order.

#include "targets/device/output_binder.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "graph/guard.h"
#include "graph/text.h"
#include "kernels/rows/copy.h"
#include "lower/lower.h"
#include "lower/value.h"
#include "runtime/views.h"
#include "targets/device/overflow.h"
#include "targets/device/staging.h"

namespace ggml_openvino::device {
namespace {

using graph::Capture;
using graph::DenseView;
using graph::TensorId;
using kernels::View;
using Kind = ModelOutput::Kind;

TensorId root_of(const DenseView& view, const graph::Graph& graph) {
    return graph[view.placed_as].root;
}

bool has_elements(const DenseView& view, const Capture& capture) {
    return view.tensor != graph::absent && capture.geometry[view.tensor].elements() > 0;
}

runtime::IoBinding::Port port_for(const ModelOutput& output, const graph::Graph& graph,
                                  const InputBinder& inputs) {
    switch (output.kind) {
        case Kind::to_host:
            return {lower::value_type(graph[output.view.tensor]), 4};
        case Kind::to_device:
            return {lower::element_type(lower::format_of(graph[output.view.tensor])), 4};
        case Kind::in_place:
            return inputs.ports()[static_cast<std::size_t>(output.input)];
        case Kind::ids:
            return {ov::element::i32, 4};
        case Kind::watch:
            break;
    }
    return {ov::element::f32, 4};
}

void check_shape(const DenseView& view, const ov::Tensor& output, const Capture& capture) {
    if (output.get_shape() != shape_of(view.sizes(capture.geometry))) {
        throw Error("an output has the shape {}, which is not that of {}", output.get_shape().to_string(),
                    graph::describe(view.tensor, capture));
    }
}

}  // namespace

OutputBinder::OutputBinder(Buffers& buffers, const graph::Graph& graph, const DevicePorts& ports,
                           const InputBinder& inputs)
    : buffers_(buffers),
      inputs_(inputs),
      outputs_(ports.outputs),
      hazards_(ports.hazards),
      may_overflow_(buffers.device().computes_in_f16()),
      placements_(outputs_.size()) {
    for (const ModelOutput& output : outputs_) {
        ports_.push_back(port_for(output, graph, inputs));
        std::vector<std::size_t>& rivals = rivals_.emplace_back();
        for (std::size_t port = 0; output.kind == Kind::to_device && port < outputs_.size(); ++port) {
            const ModelOutput& other = outputs_[port];
            if (&other != &output && other.kind == Kind::to_device &&
                root_of(other.view, graph) == root_of(output.view, graph)) {
                rivals.push_back(port);
            }
        }
    }
}

bool OutputBinder::goes_straight(std::size_t port, const Capture& capture) const {
    const DenseView& view = outputs_[port].view;
    const auto threatens = [&](const Hazard& hazard) {
        return std::cmp_equal(hazard.output, port) && capture.geometry[hazard.read].elements() > 0;
    };
    const auto clashes = [&](std::size_t rival) {
        return !graph::Guard::apart(view.tensor, outputs_[rival].view.tensor)
                    .holds(capture.graph, capture.geometry);
    };
    return view.strided(capture.graph, capture.geometry).packed() &&
           static_cast<std::size_t>(capture.geometry[view.tensor].offset) % runtime::buffer_alignment == 0 &&
           std::ranges::none_of(hazards_, threatens) && std::ranges::none_of(rivals_[port], clashes);
}

void OutputBinder::bind_write(std::size_t port, ov::InferRequest& request, RunMemory& memory) {
    const Capture& capture = memory.capture();
    const DenseView& view = outputs_[port].view;
    const ov::element::Type type = ports_[port].type;
    Placement wanted{.shape = shape_of(view.sizes(capture.geometry))};
    const DeviceBytes* home = nullptr;
    if (has_elements(view, capture) && goes_straight(port, capture)) {
        home = &memory.on_device(root_of(view, capture.graph));
        wanted.serial = home->serial();
        wanted.offset = static_cast<std::size_t>(capture.geometry[view.tensor].offset);
    }
    if (std::exchange(placements_[port], wanted) != wanted) {
        request.set_output_tensor(port, home != nullptr ? home->part(wanted.offset, type, wanted.shape)
                                        : has_elements(view, capture)
                                            ? buffers_.device().allocate(type, wanted.shape)
                                            : ov::Tensor(type, wanted.shape));
    }
}

void OutputBinder::bind(ov::InferRequest& request, RunMemory& memory) {
    for (std::size_t port = 0; port < outputs_.size(); ++port) {
        const auto input = static_cast<std::size_t>(outputs_[port].input);
        if (outputs_[port].kind == Kind::to_device) {
            bind_write(port, request, memory);
        } else if (outputs_[port].kind == Kind::in_place && placements_[port] != inputs_.placement(input)) {
            placements_[port] = inputs_.placement(input);
            request.set_output_tensor(port, inputs_.tensor(input));
        }
    }
}

bool OutputBinder::overflowed(ov::InferRequest& request, const Capture& capture) const {
    for (std::size_t port = 0; may_overflow_ && port < outputs_.size(); ++port) {
        const auto& [kind, input, view] = outputs_[port];
        if (ports_[port].type == ov::element::f32 &&
            (kind == Kind::watch || (kind == Kind::to_host && has_elements(view, capture)))) {
            const ov::Tensor output = request.get_output_tensor(port);
            graph::Index filled{};
            std::ranges::reverse_copy(output.get_shape(), filled.begin());
            if (kind == Kind::to_host) {
                check_shape(view, output, capture);
                filled = capture.geometry[view.tensor].ne;
            }
            if (has_overflowed(view_of_tensor(output, filled))) {
                return true;
            }
        }
    }
    return false;
}

void OutputBinder::write_on_host(const DenseView& view, const ov::Tensor& output, RunMemory& memory) {
    const Capture& capture = memory.capture();
    check_shape(view, output, capture);
    const View from = view_of_tensor(output, capture.geometry[view.tensor].ne);
    const View to = memory.on_host(view.placed_as);
    if (const TensorId root = root_of(view, capture.graph); memory.lasts(root)) {
        const std::vector<std::span<std::byte>> rows = memory.footprint(view);
        buffers_.tracker().changed(runtime::memory_of(root, capture),
                                   std::vector<ByteRange>(rows.begin(), rows.end()));
    }
    if (view.ids == graph::absent) {
        update(from, to);
    } else {
        kernels::set_rows(kernels::this_thread(), from, memory.on_host(view.ids), to);
    }
}

void OutputBinder::write_on_device(const DenseView& view, const ov::Tensor& scratch, RunMemory& memory) {
    const Capture& capture = memory.capture();
    const TensorId root = root_of(view, capture.graph);
    check_shape(view, scratch, capture);
    if (view.strided(capture.graph, capture.geometry).packed()) {
        const auto offset = static_cast<std::size_t>(capture.geometry[view.tensor].offset);
        scratch.copy_to(memory.on_device(root).part(offset, scratch.get_element_type(), scratch.get_shape()));
        return;
    }
    // OpenVINO would wait for a copy of each row. This is rare, as in shifting a cache whose heads turn only
    // in part.
    const ov::Tensor staged(scratch.get_element_type(), scratch.get_shape());
    scratch.copy_to(staged);
    memory.settle(root);
    write_on_host(view, staged, memory);
}

void OutputBinder::collect(ov::InferRequest& request, RunMemory& memory) {
    const Capture& capture = memory.capture();
    const bool spoilt = overflowed(request, capture);
    std::vector<DenseView> resident_writes;
    for (std::size_t port = 0; port < outputs_.size(); ++port) {
        const auto& [kind, input, view] = outputs_[port];
        if (!has_elements(view, capture)) {
            continue;
        }
        if (kind == Kind::to_host) {
            ov::Tensor output = request.get_output_tensor(port);
            if (spoilt && capture.graph[view.placed_as].role == graph::Role::state &&
                ports_[port].type == ov::element::f32) {
                scrub({static_cast<std::byte*>(output.data()), output.get_byte_size()}, formats::Format::f32);
            }
            write_on_host(view, output, memory);
            continue;
        }
        if (kind == Kind::to_device && placements_[port].serial == 0) {
            write_on_device(view, request.get_output_tensor(port), memory);
        }
        resident_writes.push_back(view);
    }
    for (const DenseView& view : resident_writes) {
        memory.settle(root_of(view, capture.graph));
        for (const std::span<std::byte> row :
             spoilt ? memory.footprint(view) : std::vector<std::span<std::byte>>()) {
            scrub(row, lower::format_of(capture.graph[view.placed_as]));
        }
    }
    if (spoilt) {
        warn_of_overflow(buffers_.device());
    }
}

}  // namespace ggml_openvino::device
