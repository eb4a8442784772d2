#include "runtime/instance.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "graph/text.h"
#include "host/host.h"
#include "runtime/counters.h"
#include "runtime/diagnostics.h"

namespace ggml_openvino::runtime {
namespace {

using graph::TensorId;
using lower::Form;

std::int64_t size_in_bytes(TensorId root, const graph::Capture& capture) {
    const graph::Type& type = capture.graph[root].type;
    return capture.geometry[root].extent(type.block_elements, type.block_bytes);
}

std::byte* address(TensorId root, const graph::Capture& capture) {
    const host::Tensor& tensor = *capture.bindings[static_cast<std::size_t>(root)];
    const bool reachable =
        tensor.data != nullptr && (tensor.buffer == nullptr || host::library().buffer_is_host(tensor.buffer));
    if (!reachable && size_in_bytes(root, capture) > 0) {
        throw Error("{} is not in host memory", graph::describe(root, capture));
    }
    return static_cast<std::byte*>(tensor.data);
}

ov::element::Type element_type(Form form, const graph::Type& type) {
    if (form == Form::bytes) {
        return ov::element::u8;
    }
    return form == Form::reference || type.name == "i32" ? ov::element::i32 : ov::element::f32;
}

template <typename Port>
void check_ports(std::string_view kind, const std::vector<ov::Output<const ov::Node>>& found,
                 const std::vector<Port>& expected) {
    if (found.size() != expected.size()) {
        throw Error("its ports do not match: it has {} {}s, and the graph has {}", found.size(), kind,
                    expected.size());
    }
    for (std::size_t i = 0; i < found.size(); ++i) {
        const ov::PartialShape& shape = found[i].get_partial_shape();
        if (found[i].get_element_type() != expected[i].type || shape.rank().is_dynamic() ||
            shape.size() != expected[i].rank) {
            throw Error("its ports do not match: {} {} is {} {}, and the graph has {} of rank {}", kind, i,
                        found[i].get_element_type().get_type_name(), shape.to_string(),
                        expected[i].type.get_type_name(), expected[i].rank);
        }
    }
}

}  // namespace

std::vector<Instance::Port> Instance::ports(const graph::Graph& graph, const std::vector<TensorId>& roots,
                                            const std::vector<Form>& forms) {
    if (roots.size() != forms.size()) {
        throw Error("its ports do not match: its manifest lists {} where the graph has {}", forms.size(),
                    roots.size());
    }
    std::vector<Port> all;
    all.reserve(roots.size());
    for (std::size_t i = 0; i < roots.size(); ++i) {
        all.push_back(
            {roots[i], element_type(forms[i], graph[roots[i]].type), forms[i] == Form::dense ? 4U : 1U});
    }
    return all;
}

Instance::Instance(const Device& device, const Blob& blob, const graph::Graph& graph,
                   const Manifest& manifest, int threads)
    : threads_(threads),
      inputs_(ports(graph, graph.given(), manifest.given)),
      outputs_(ports(graph, graph.returned(), manifest.returned)) {
    const Port words{graph::absent, ov::element::i32, 1};
    inputs_.insert(inputs_.begin(), {words, {graph::absent, ov::element::f32, 1}});
    outputs_.push_back(words);
    references_.resize(inputs_.size());
    bound_.resize(inputs_.size());

    ov::CompiledModel model = device.import(blob, threads);
    check_ports("input", model.inputs(), inputs_);
    check_ports("output", model.outputs(), outputs_);
    granted_threads_ = model.get_property(ov::inference_num_threads);
    profiling_ = model.get_property(ov::enable_profiling);
    request_ = model.create_infer_request();
}

void Instance::run(const graph::Capture& capture) {
    bind(capture);
    {
        const Stopwatch stopwatch(counters().run_ns);
        infer();
        copy_outputs(capture);
    }
    counters().threads = granted_threads_;
    if (profiling_) {
        record_profile(request_);
    }
}

void Instance::infer() {
    if (granted_threads_ > 1) {
        request_.infer();
        return;
    }
    // With one thread, the CPU plugin's `infer` takes a short cut that swallows exceptions, and leaves the
    // failed task in a queue to be run again by whichever request comes next.
    request_.start_async();
    request_.wait();
}

void Instance::bind(const graph::Capture& capture) {
    const Stopwatch stopwatch(counters().dispatch_ns);
    std::size_t index = 0;
    const auto bind_next = [&](const Memory& memory) {
        if (bound_[index] != memory) {
            const Port& port = inputs_[index];
            const ov::Shape shape(memory.ne.rend() - static_cast<std::ptrdiff_t>(port.rank),
                                  memory.ne.rend());
            request_.set_input_tensor(index,
                                      ov::shape_size(shape) == 0
                                          ? ov::Tensor(port.type, shape)
                                          : ov::Tensor(port.type, shape, const_cast<void*>(memory.data)));
            bound_[index] = memory;
        }
        ++index;
    };
    const auto geometry = std::as_bytes(std::span(capture.geometry.layouts));
    bind_next({geometry.data(), {std::ssize(geometry) / 4}});
    bind_next({capture.factors.data(), {std::ssize(capture.factors)}});
    for (const Port& port : std::span(inputs_).subspan(index)) {
        std::byte* data = address(port.tensor, capture);
        if (port.rank == 1) {
            references_[index] = {data, size_in_bytes(port.tensor, capture)};
            bind_next({&references_[index], {sizeof(lower::Reference) / 4}});
        } else {
            bind_next({data, capture.geometry[port.tensor].ne});
        }
    }
}

/// ggml's allocator lets an output overlap whatever is dead by then in ggml's order of execution, which is
/// not OpenVINO's. So outputs reach ggml's memory only after the run, and in ggml's order.
void Instance::copy_outputs(const graph::Capture& capture) {
    for (std::size_t i = 0; i + 1 < outputs_.size(); ++i) {
        const TensorId root = outputs_[i].tensor;
        const ov::Tensor output = request_.get_output_tensor(i);
        const std::int64_t size = size_in_bytes(root, capture);
        if (std::cmp_not_equal(output.get_byte_size(), size)) {
            throw Error("output {} has the shape {}, which does not fill {}", i,
                        output.get_shape().to_string(), graph::describe(root, capture));
        }
        if (size > 0) {
            std::copy_n(static_cast<const std::byte*>(output.data()), size, address(root, capture));
        }
    }
}

}  // namespace ggml_openvino::runtime
