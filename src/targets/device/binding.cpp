// State goes in through its mirror where it has one. Ids are checked before any result is written.

#include "targets/device/binding.h"

#include <algorithm>
#include <atomic>
#include <span>

#include "base/error.h"
#include "graph/text.h"
#include "kernels/rows/copy.h"
#include "kernels/rows/ids.h"
#include "lower/value.h"
#include "os/memory.h"
#include "runtime/views.h"
#include "targets/device/mirror.h"
#include "targets/device/staging.h"

namespace ggml_openvino::device {
namespace {

using formats::Format;
using graph::Capture;
using graph::DenseView;
using graph::Index;
using graph::TensorId;
using kernels::View;
using runtime::memory_of;
using runtime::view_of;
using runtime::wrap;

Format carrier(const ModelInput& input, const graph::Graph& graph) {
    if (input.kind == ModelInput::Kind::halves) {
        return Format::f16;
    }
    return lower::value_format(graph[input.index_map.to.tensor]);
}

/// The row that SET_ROWS writes for each of its source's. Throws if an id names none.
graph::RowOf rows_named(const DenseView& written, const Capture& capture) {
    if (written.ids == graph::absent || capture.geometry[written.tensor].elements() == 0) {
        return {};
    }
    const View ids = view_of(written.ids, capture);
    kernels::check_ids(ids, capture.geometry[written.placed_as].ne[1], formats::IdKind::row);
    return
        [ids](const Index& at) { return kernels::id_at(ids, at[1], at[2] % ids.ne[1], at[3] % ids.ne[2]); };
}

/// The bytes that a write changes, a row at a time.
std::vector<ByteRange> footprint(const DenseView& written, const Capture& capture) {
    const View to = view_of(written.placed_as, capture);
    const formats::FormatInfo& format = formats::info(to.format);
    const auto row_size =
        static_cast<std::size_t>((to.ne[0] / format.block_elements - 1) * to.nb[0] + format.block_bytes);
    const graph::RowOf row_of = rows_named(written, capture);
    const Index& sizes = capture.geometry[written.tensor].ne;
    std::vector<ByteRange> rows;
    for (Index at{}; at[3] < sizes[3]; ++at[3]) {
        for (at[2] = 0; at[2] < sizes[2]; ++at[2]) {
            for (at[1] = 0; at[1] < sizes[1]; ++at[1]) {
                rows.emplace_back(to.row(row_of ? row_of(at) : at[1], at[2], at[3]), row_size);
            }
        }
    }
    return rows;
}

/// The host writes to the scheduler's buffers without a word to us.
bool lasts(TensorId root, const Capture& capture) {
    return capture.host->usage_of(*capture.bindings[static_cast<std::size_t>(root)]) != host::Usage::compute;
}

class DeviceBinding : public runtime::IoBinding {
public:
    DeviceBinding(const runtime::Device& device, WriteTracker& tracker, const graph::Graph& graph,
                  const DevicePorts& ports)
        : device_(device),
          tracker_(tracker),
          inputs_(ports.inputs),
          writes_(ports.writes),
          id_checks_(ports.id_checks),
          staged_(inputs_.size()) {
        for (const ModelInput& input : inputs_) {
            if (input.kind == ModelInput::Kind::elements || input.kind == ModelInput::Kind::halves) {
                input_ports_.push_back({lower::element_type(carrier(input, graph)), 4});
            } else {
                input_ports_.push_back(
                    {input.kind == ModelInput::Kind::runtime_scalars ? ov::element::f32 : ov::element::i32,
                     1});
            }
        }
        for (const DenseView& write : writes_) {
            output_ports_.push_back({lower::value_type(graph[write.tensor]), 4});
        }
        for (const IdCheck& check : id_checks_) {
            if (check.output != IdCheck::in_memory) {
                output_ports_.resize(std::max(output_ports_.size(), port_of(check) + 1),
                                     {ov::element::i32, 4});
            }
        }
    }

    [[nodiscard]] std::vector<Port> inputs() const override { return input_ports_; }
    [[nodiscard]] std::vector<Port> outputs() const override { return output_ports_; }

    void bind(ov::InferRequest& request, const Capture& capture) override {
        static std::atomic<std::uint64_t> runs;
        run_ = ++runs;
        std::size_t size = 0;
        for (std::size_t port = 0; port < inputs_.size(); ++port) {
            const ov::Tensor tensor = tensor_for(port, capture);
            request.set_input_tensor(port, tensor);
            size += tensor.get_byte_size();
        }
        // As a cache fills, each of our buffers and of OpenVINO's gives way to one a little larger, which
        // fits into none of the holes. Those would add up to several times what is in use.
        if (size > largest_inputs_) {
            largest_inputs_ = size;
            os::release_free_heap();
        }
    }

    void collect(ov::InferRequest& request, const Capture& capture) override {
        for (const IdCheck& check : id_checks_) {
            if (capture.geometry[check.result].elements() > 0) {
                const View ids = check.output == IdCheck::in_memory
                                     ? view_of(check.ids, capture)
                                     : view_of_tensor(request.get_output_tensor(port_of(check)),
                                                      capture.geometry[check.ids].ne);
                kernels::check_ids(ids, capture.geometry[check.count], check.kind);
            }
        }
        for (std::size_t port = 0; port < writes_.size(); ++port) {
            if (capture.geometry[writes_[port].tensor].elements() > 0) {
                write(writes_[port], request.get_output_tensor(port), capture);
            }
        }
    }

private:
    [[nodiscard]] std::size_t port_of(const IdCheck& check) const {
        return writes_.size() + static_cast<std::size_t>(check.output);
    }

    ov::Tensor tensor_for(std::size_t port, const Capture& capture) {
        const auto& [kind, index_map] = inputs_[port];
        const auto geometry = std::as_bytes(std::span(capture.geometry.layouts));
        switch (kind) {
            case ModelInput::Kind::geometry:
                return wrap(ov::element::i32, {geometry.size() / sizeof(std::int32_t)}, geometry.data());
            case ModelInput::Kind::runtime_scalars:
                return wrap(ov::element::f32, {capture.runtime_scalars.size()},
                            capture.runtime_scalars.data());
            case ModelInput::Kind::elements:
            case ModelInput::Kind::halves:
                return elements(port, capture);
            case ModelInput::Kind::gather_indices:
                return indices(port, graph::gather_indices(index_map, capture.graph, capture.geometry));
            case ModelInput::Kind::scatter_sources:
                scatter_ = graph::scatter_indices(index_map, capture.graph, capture.geometry,
                                                  rows_named(index_map.from, capture));
                return indices(port, scatter_.sources);
            case ModelInput::Kind::scatter_destinations:
                break;
        }
        return indices(port, scatter_.destinations);
    }

    /// Memory of the port's own.
    ov::Tensor& staged(std::size_t port, const ov::Shape& shape) {
        if (!staged_[port] || staged_[port].get_shape() != shape) {
            staged_[port] = ov::Tensor(input_ports_[port].type, shape);
        }
        return staged_[port];
    }

    ov::Tensor indices(std::size_t port, const graph::RowIndices& rows) {
        ov::Tensor& tensor = staged(port, {rows.size()});
        std::ranges::copy(rows, tensor.data<std::int32_t>());
        return tensor;
    }

    ov::Tensor elements(std::size_t port, const Capture& capture) {
        const DenseView& view = inputs_[port].index_map.to;
        const TensorId root = capture.graph[view.tensor].root;
        const Mirror::Subject subject{view_of(view.tensor, capture, view.order), view.sizes(capture.geometry),
                                      carrier(inputs_[port], capture.graph)};
        const graph::StridedLayout strided = view.strided(capture.graph, capture.geometry);
        const bool as_it_lies = subject.source.format == subject.carrier &&
                                subject.source.ne == subject.sizes && strided.packed();

        ov::Tensor tensor;
        if (!(as_it_lies && device_.is_cpu()) && !strided.empty() && lasts(root, capture)) {
            tensor = mirrored(subject, memory_of(root, capture), strided);
        }
        if (!tensor && as_it_lies) {
            tensor = wrap(input_ports_[port].type, shape_of(subject.sizes), subject.source.data);
        } else if (!tensor) {
            tensor = staged(port, shape_of(subject.sizes));
            stage(subject.source, tensor);
        }
        return tensor;
    }

    /// Nothing if the root cannot be mirrored.
    ov::Tensor mirrored(const Mirror::Subject& subject, ByteRange root, const graph::StridedLayout& strided) {
        ov::Tensor tensor;
        tracker_.with_mirrors(root, [&](WriteTracker::Mirrors& mirrors) {
            auto found = std::ranges::find(mirrors, subject, &Mirror::subject);
            if (found == mirrors.end()) {
                std::erase_if(mirrors, [&](const auto& mirror) { return mirror->last_run != run_; });
                found = mirrors.insert(mirrors.end(),
                                       std::make_shared<Mirror>(device_, subject, root.data(), strided));
            }
            (*found)->last_run = run_;
            tensor = (*found)->refreshed();
        });
        return tensor;
    }

    void write(const DenseView& view, const ov::Tensor& output, const Capture& capture) const {
        if (output.get_shape() != shape_of(view.sizes(capture.geometry))) {
            throw Error("an output has the shape {}, which is not that of {}", output.get_shape().to_string(),
                        graph::describe(view.tensor, capture));
        }
        const TensorId root = capture.graph[view.placed_as].root;
        if (lasts(root, capture)) {
            tracker_.changed(memory_of(root, capture), footprint(view, capture));
        }
        const View from = view_of_tensor(output, capture.geometry[view.tensor].ne);
        const View to = view_of(view.placed_as, capture);
        if (view.ids == graph::absent) {
            update(from, to);
        } else {
            kernels::set_rows(kernels::this_thread(), from, view_of(view.ids, capture), to);
        }
    }

    const runtime::Device& device_;
    WriteTracker& tracker_;
    std::vector<ModelInput> inputs_;
    std::vector<DenseView> writes_;
    std::vector<IdCheck> id_checks_;
    std::vector<Port> input_ports_;
    std::vector<Port> output_ports_;
    std::vector<ov::Tensor> staged_;  ///< By input.
    graph::ScatterIndices scatter_;
    std::uint64_t run_ = 0;
    std::size_t largest_inputs_ = 0;  ///< In bytes, of any one run.
};

}  // namespace

std::unique_ptr<runtime::IoBinding> make_binding(const runtime::Device& device, WriteTracker& tracker,
                                                 const graph::Graph& graph, const DevicePorts& ports) {
    return std::make_unique<DeviceBinding>(device, tracker, graph, ports);
}

}  // namespace ggml_openvino::device
