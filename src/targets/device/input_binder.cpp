// State that is not resident goes in through its mirror where it has one.

#include "targets/device/input_binder.h"

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>

#include "lower/value.h"
#include "os/memory.h"
#include "runtime/views.h"
#include "targets/device/staging.h"
#include "targets/device/weight_bank.h"

namespace ggml_openvino::device {
namespace {

using formats::Format;
using graph::Capture;
using graph::DenseView;
using graph::TensorId;
using runtime::wrap;
using Kind = ModelInput::Kind;

constexpr float one = 1;

Format carrier(const ModelInput& input, const graph::Graph& graph) {
    return input.element == ModelInput::Element::half ? Format::f16
                                                      : lower::value_format(graph[input.index_map.to.tensor]);
}

runtime::IoBinding::Port port_for(const ModelInput& input, const graph::Graph& graph) {
    switch (input.kind) {
        case Kind::runtime_scalars:
        case Kind::one:
            return {ov::element::f32, 1};
        case Kind::sizes:
            return {ov::element::i32, static_cast<std::size_t>(input.count) + 1};
        case Kind::weights:
            return {static_cast<ov::element::Type_t>(input.array.type), input.array.rank};
        case Kind::elements:
        case Kind::cosines:
        case Kind::sines:
        case Kind::cells:
        case Kind::streams:
        case Kind::rows:
            return {input.element == ModelInput::Element::byte ? ov::element::u8
                                                               : lower::element_type(carrier(input, graph)),
                    input.kind == Kind::rows ? 2U : 4U};
        default:
            return {ov::element::i32, 1};
    }
}

/// The request's own tensor is in the host's memory. Any other would go to the device and back.
ov::Tensor put_number(ov::InferRequest& request, std::size_t port, std::int64_t number) {
    *request.get_input_tensor(port).data<std::int32_t>() = static_cast<std::int32_t>(number);
    return {};
}

}  // namespace

InputBinder::InputBinder(Buffers& buffers, const Capabilities& capabilities, const graph::Graph& graph,
                         const std::vector<ModelInput>& inputs)
    : buffers_(buffers),
      capabilities_(capabilities),
      inputs_(inputs),
      tensors_(inputs.size()),
      placements_(inputs.size()) {
    for (const ModelInput& input : inputs_) {
        ports_.push_back(port_for(input, graph));
    }
}

void InputBinder::bind(ov::InferRequest& request, RunMemory& memory) {
    static std::atomic<std::uint64_t> runs;
    run_ = ++runs;
    std::size_t size = 0;
    for (std::size_t port = 0; port < inputs_.size(); ++port) {
        if (const ov::Tensor tensor = tensor_for(port, request, memory)) {
            request.set_input_tensor(port, tensor);
            size += inputs_[port].is_resident() ? 0 : tensor.get_byte_size();
        }
    }
    // As a cache fills, each of our buffers and of OpenVINO's gives way to one a little larger, which
    // fits into none of the holes. Those would add up to several times what is in use.
    if (size > largest_inputs_) {
        largest_inputs_ = size;
        os::release_free_heap();
    }
}

ov::Tensor InputBinder::tensor_for(std::size_t port, ov::InferRequest& request, RunMemory& memory) {
    const Capture& capture = memory.capture();
    const graph::IndexMap& index_map = inputs_[port].index_map;
    const auto rows_named = [&] {
        return memory.rows_named(index_map.to.ids != graph::absent ? index_map.to : index_map.from);
    };
    const auto geometry = std::as_bytes(std::span(capture.geometry.layouts));
    switch (inputs_[port].kind) {
        case Kind::geometry:
            return wrap(ov::element::i32, {geometry.size() / sizeof(std::int32_t)}, geometry.data());
        case Kind::sizes:
            return sizes(port, capture.geometry);
        case Kind::length:
            return put_number(request, port, capture.geometry[inputs_[port].numbers[0]]);
        case Kind::row_count:
            return put_number(request, port,
                              capture.geometry[index_map.to.tensor].elements() / index_map.grain);
        case Kind::runtime_scalars:
            return wrap(ov::element::f32, {capture.runtime_scalars.size()}, capture.runtime_scalars.data());
        case Kind::one:
            return wrap(ov::element::f32, {1}, &one);
        case Kind::elements:
            return elements(port, memory);
        case Kind::weights:
            return weights(port, memory);
        case Kind::gather_indices:
            return indices(port,
                           graph::gather_indices(index_map, capture.graph, capture.geometry, rows_named()));
        case Kind::scatter_sources:
            scatter_ = graph::scatter_indices(index_map, capture.graph, capture.geometry, rows_named());
            return indices(port, scatter_.sources);
        case Kind::scatter_destinations:
            return indices(port, scatter_.destinations);
        case Kind::cosines:
        case Kind::sines:
            return rope_table(port, memory);
        case Kind::rows:
        case Kind::cells:
        case Kind::streams:
            break;
    }
    return resident(port, memory);
}

ov::Tensor InputBinder::sizes(std::size_t port, const graph::Geometry& geometry) {
    Placement wanted;
    for (const graph::Number number :
         std::span(inputs_[port].numbers).first(static_cast<std::size_t>(inputs_[port].count))) {
        wanted.shape.push_back(static_cast<std::size_t>(geometry[number]));
    }
    wanted.shape.push_back(0);
    return std::exchange(placements_[port], wanted) == wanted ? ov::Tensor()
                                                              : ov::Tensor(ov::element::i32, wanted.shape);
}

ov::Tensor InputBinder::resident(std::size_t port, RunMemory& memory) {
    const ModelInput& input = inputs_[port];
    const Capture& capture = memory.capture();
    const TensorId view = input.index_map.to.tensor;
    const graph::Layout& root = capture.geometry[capture.graph[view].root];
    const DeviceBytes& bytes = memory.on_device(capture.graph[view].root);
    const std::int64_t rows =
        static_cast<std::int64_t>(bytes.size() / ports_[port].type.size()) / input.width / input.heads;
    Placement wanted{bytes.serial(), 0, shape_of({input.width, input.heads, rows, 1})};
    if (input.kind == Kind::rows) {
        wanted.shape = {static_cast<std::size_t>(rows), static_cast<std::size_t>(input.width)};
    } else if (input.kind == Kind::streams) {
        wanted.offset = static_cast<std::size_t>(capture.geometry[view].offset);
        wanted.shape = shape_of({input.width, input.heads, root.ne[1], capture.geometry[view].ne[3]});
    }
    if (placements_[port] == wanted) {
        return {};
    }
    tensors_[port] = bytes.part(wanted.offset, ports_[port].type, wanted.shape);
    placements_[port] = wanted;
    return tensors_[port];
}

ov::Tensor& InputBinder::staged(std::size_t port, const ov::Shape& shape) {
    if (!tensors_[port] || tensors_[port].get_shape() != shape) {
        tensors_[port] = ov::Tensor(ports_[port].type, shape);
    }
    return tensors_[port];
}

ov::Tensor InputBinder::indices(std::size_t port, const graph::RowIndices& rows) {
    ov::Tensor& tensor = staged(port, {rows.size()});
    std::ranges::copy(rows, tensor.data<std::int32_t>());
    return tensor;
}

ov::Tensor InputBinder::rope_table(std::size_t port, RunMemory& memory) {
    const ModelInput& input = inputs_[port];
    const Capture& capture = memory.capture();
    const graph::Node& node = capture.graph.nodes[static_cast<std::size_t>(input.node)];
    const graph::Index& sizes = capture.geometry[node.result].ne;
    const bool is_first = input.kind == Kind::cosines;
    const RopeTables& rope =
        ropes_.try_emplace(is_first ? port : port - 1, node.op, sizes[0], input.neighbours != 0)
            .first->second;
    if (is_first) {
        const TensorId factors = node.sources[2];
        tables_ =
            rope.compute(sizes[2], memory.on_host(node.sources[1]),
                         factors != graph::absent ? std::optional(memory.on_host(factors)) : std::nullopt);
    }
    const graph::Index filled{rope.width(), 1, sizes[2], 1};
    const std::span table = std::span(tables_).subspan(is_first ? 0 : tables_.size() / 2);
    ov::Tensor& tensor =
        staged(port, shape_of({rope.width(), 1, input.index_map.to.sizes(capture.geometry)[2], 1}));
    stage({std::as_writable_bytes(table).data(), Format::f32, filled,
           graph::Layout::packed(filled, 1, sizeof(float)).nb},
          tensor);
    return tensor;
}

ov::Tensor InputBinder::elements(std::size_t port, RunMemory& memory) {
    const Capture& capture = memory.capture();
    const DenseView& view = inputs_[port].index_map.to;
    const TensorId root = capture.graph[view.tensor].root;
    const Mirror::Subject subject{memory.on_host(view.tensor, view.order), view.sizes(capture.geometry),
                                  carrier(inputs_[port], capture.graph)};
    const graph::StridedLayout strided = view.strided(capture.graph, capture.geometry);
    const bool as_it_lies =
        subject.source.format == subject.carrier && subject.source.ne == subject.sizes && strided.packed();

    ov::Tensor tensor;
    const bool in_place =
        as_it_lies &&
        buffers_.device().reads_in_place(
            {subject.source.data, ov::shape_size(shape_of(subject.sizes)) * ports_[port].type.size()});
    if (!in_place && !strided.empty() && memory.lasts(root)) {
        tensor = mirrored(subject, runtime::memory_of(root, capture), strided);
    }
    // An NPU would import memory that is about to be freed.
    if (!tensor && as_it_lies && (!buffers_.device().is_npu() || (in_place && memory.lasts(root)))) {
        tensor = wrap(ports_[port].type, shape_of(subject.sizes), subject.source.data);
    } else if (!tensor) {
        tensor = staged(port, shape_of(subject.sizes));
        stage(subject.source, tensor);
    }
    return tensor;
}

ov::Tensor InputBinder::weights(std::size_t port, RunMemory& memory) {
    const ModelInput::Array& array = inputs_[port].array;
    if (array.index == 0) {
        const Capture& capture = memory.capture();
        const TensorId tensor = inputs_[port].index_map.to.tensor;
        kernels::View matrix = memory.on_host(tensor);
        matrix.data = matrix.row(0, array.matrix % matrix.ne[2], array.matrix / matrix.ne[2]);
        matrix.ne[2] = matrix.ne[3] = 1;
        arrays_ =
            banked_arrays(buffers_, capabilities_, runtime::memory_of(capture.graph[tensor].root, capture),
                          matrix, static_cast<WeightUse>(array.use));
    }
    return std::move(arrays_.at(array.index));
}

ov::Tensor InputBinder::mirrored(const Mirror::Subject& subject, ByteRange root,
                                 const graph::StridedLayout& strided) {
    ov::Tensor tensor;
    buffers_.tracker().with_mirrors(root, [&](WriteTracker::Mirrors& mirrors) {
        auto found = std::ranges::find(mirrors, subject, &Mirror::subject);
        if (found == mirrors.end()) {
            std::erase_if(mirrors, [&](const auto& mirror) { return mirror->last_run != run_; });
            found = mirrors.insert(
                mirrors.end(), std::make_shared<Mirror>(buffers_.device(), subject, root.data(), strided));
        }
        (*found)->last_run = run_;
        tensor = (*found)->refreshed();
    });
    return tensor;
}

}  // namespace ggml_openvino::device
