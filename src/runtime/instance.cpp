#include "runtime/instance.h"

#include <string_view>
#include <vector>

#include "base/error.h"
#include "runtime/counters.h"
#include "runtime/diagnostics.h"

namespace ggml_openvino::runtime {
namespace {

void check_ports(std::string_view kind, const std::vector<ov::Output<const ov::Node>>& found,
                 const std::vector<Exchange::Port>& expected) {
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
        if (const auto length = expected[i].length; length && shape != ov::Shape{*length}) {
            throw Error("its ports do not match: {} {} is {}, and the graph has [{}]", kind, i,
                        shape.to_string(), *length);
        }
    }
}

}  // namespace

Instance::Instance(const Device& device, ov::CompiledModel model, const graph::Graph& graph,
                   const lower::Interface& interface, int threads)
    : threads_(threads),
      exchange_(device.target() == Target::cpu ? exchange_in_place(graph, interface)
                                               : exchange_by_value(device, graph, interface)) {
    check_ports("input", model.inputs(), exchange_->inputs());
    check_ports("output", model.outputs(), exchange_->outputs());
    granted_threads_ = device.is_cpu() ? model.get_property(ov::inference_num_threads) : 0;
    profiling_ = model.get_property(ov::enable_profiling);
    request_ = model.create_infer_request();
}

void Instance::run(const graph::Capture& capture) {
    {
        const Stopwatch stopwatch(counters().dispatch_ns);
        exchange_->bind(request_, capture);
    }
    {
        const Stopwatch stopwatch(counters().run_ns);
        infer();
        exchange_->collect(request_, capture);
    }
    counters().threads = granted_threads_;
    if (profiling_) {
        record_profile(request_);
    }
}

void Instance::infer() {
    if (granted_threads_ != 1) {
        request_.infer();
        return;
    }
    // With one thread, the CPU plugin's `infer` takes a short cut that swallows exceptions, and leaves the
    // failed task in a queue to be run again by whichever request comes next.
    request_.start_async();
    request_.wait();
}

}  // namespace ggml_openvino::runtime
