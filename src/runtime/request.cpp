// After each import, the model's ports are held against what the binding expects.

#include "runtime/request.h"

#include <openvino/runtime/exception.hpp>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "runtime/counters.h"
#include "runtime/diagnostics.h"

namespace ggml_openvino::runtime {
namespace {

/// One for prompts and one for generation, for each of a few contexts that run at once.
constexpr std::size_t max_idle_requests = 8;

/// How often a run asks whether the host wants it aborted.
constexpr std::chrono::milliseconds abort_interval(2);

void check_ports(std::string_view kind, const std::vector<ov::Output<const ov::Node>>& found,
                 const std::vector<IoBinding::Port>& expected) {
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

Request::Request(const Device& device, ov::CompiledModel model, std::unique_ptr<IoBinding> binding)
    : binding_(std::move(binding)) {
    check_ports("input", model.inputs(), binding_->inputs());
    check_ports("output", model.outputs(), binding_->outputs());
    granted_threads_ = device.is_cpu() ? model.get_property(ov::inference_num_threads) : 0;
    profiling_ = model.get_property(ov::enable_profiling);
    request_ = model.create_infer_request();
}

void Request::run(const graph::Capture& capture, const RunOptions& options) {
    {
        const Stopwatch stopwatch(counters().dispatch_ns);
        binding_->bind(request_, capture);
    }
    {
        const Stopwatch stopwatch(counters().run_ns);
        infer(options);
        binding_->collect(request_, capture);
    }
    counters().threads = granted_threads_;
    if (profiling_) {
        record_profile(request_);
    }
}

void Request::infer(const RunOptions& options) {
    // With one thread, the `infer` of OpenVINO 2026.5's CPU plugin takes a short cut that swallows
    // exceptions, and leaves the failed task in a queue to be run again by whichever request comes next.
    if (options.abort_callback == nullptr && granted_threads_ != 1) {
        request_.infer();
        return;
    }
    request_.start_async();
    while (options.abort_callback != nullptr && !request_.wait_for(abort_interval)) {
        if (options.asks_to_abort()) {
            cancel();
            throw Aborted();
        }
    }
    request_.wait();
}

void Request::cancel() try {
    // The CPU plugin stops at its next node. Until it has, the run is using ggml's memory.
    request_.cancel();
    binding_->cancel();
    request_.wait();
} catch (const ov::Cancelled&) {
    return;
}

void RequestPool::prepare(const graph::Graph& graph, int threads) {
    give_back(take(graph, threads));
}

void RequestPool::run(const graph::Capture& capture, const RunOptions& options) {
    // A request that throws is not trusted again.
    Idle idle = take(capture.graph, options.threads);
    idle.request->run(capture, options);
    give_back(std::move(idle));
}

void RequestPool::clear() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
}

bool RequestPool::empty() {
    const std::scoped_lock lock(mutex_);
    return idle_.empty();
}

RequestPool::Idle RequestPool::take(const graph::Graph& graph, int threads) {
    threads = device_.is_cpu() ? threads : 0;
    {
        const std::scoped_lock lock(mutex_);
        const auto found = std::ranges::find(idle_.rbegin(), idle_.rend(), threads, &Idle::threads);
        if (found != idle_.rend()) {
            Idle idle = std::move(*found);
            idle_.erase(std::next(found).base());
            return idle;
        }
    }
    return {threads, make_(graph, threads)};
}

void RequestPool::give_back(Idle idle) {
    const std::scoped_lock lock(mutex_);
    if (idle_.size() == max_idle_requests) {
        idle_.erase(idle_.begin());
    }
    idle_.push_back(std::move(idle));
}

}  // namespace ggml_openvino::runtime
