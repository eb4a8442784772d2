// ggml numbers each graph that it splits. While the number repeats, the graph is not captured or checked
// again, and keeps its program unless that was evicted or the weights have changed.

#include "runtime/stream.h"

#include <iterator>
#include <utility>

#include "base/error.h"
#include "graph/text.h"
#include "lower/lower.h"
#include "runtime/counters.h"
#include "runtime/diagnostics.h"

namespace ggml_openvino::runtime {
namespace {

/// More than any model has splits. Only a host that never previews gets this far.
constexpr std::size_t max_prepared = 1024;

}  // namespace

Stream::Stream(const host::Host& host, Prover& prover, ProgramCache& programs, const Settings& settings)
    : host_(host), prover_(prover), programs_(programs), settings_(settings) {
    programs_.attach();
}

Stream::~Stream() {
    programs_.detach();
}

void Stream::preview(const host::GgmlGraph& split) {
    const Stopwatch stopwatch(counters().dispatch_ns);
    prepared_.clear();  // New splits get new uids.
    const graph::Capture capture = graph::capture(host_, split);
    try {
        lower::check_sizes(capture.graph, capture.geometry);
    } catch (const Error&) {
        return;  // No program could serve it, so it is no evidence. If it is run, that says why.
    }
    programs_.observe(capture);
}

Stream::Prepared& Stream::prepare(const host::GgmlGraph& split) {
    const Stopwatch stopwatch(counters().dispatch_ns);
    if (const auto known = prepared_.find(split.uid); split.uid != 0 && known != prepared_.end()) {
        return known->second;
    }
    if (prepared_.size() == max_prepared) {
        prepared_.clear();
    }
    // For an evaluation callback, the scheduler sends a split in pieces that have neither a uid nor a size.
    // llama-imatrix then reads what went into the product that each piece ends with.
    const bool watched = split.uid == 0 && split.size == 0;
    graph::Capture capture = graph::capture(host_, split, watched);
    check_meaning(capture);
    return prepared_.insert_or_assign(split.uid, Prepared{std::move(capture), {}}).first->second;
}

void Stream::check_meaning(const graph::Capture& capture) {
    lower::check_sizes(capture.graph, capture.geometry);
    for (const graph::Node& node : capture.graph.nodes) {
        if (const auto objection =
                prover_.objection(*capture.bindings[static_cast<std::size_t>(node.result)])) {
            throw Error("cannot run {}: {}", graph::describe(graph::signature(capture.graph, node)),
                        *objection);
        }
    }
}

void Stream::compute(const host::GgmlGraph& split) {
    auto& [capture, last_program, last_epoch] = prepare(split);
    if (capture.graph.nodes.empty()) {
        return;
    }
    std::shared_ptr<Program> program = last_program.lock();
    const std::uint64_t epoch = programs_.target().key_epoch();
    if (program && last_epoch == epoch) {
        ++counters().memory_hits;
    } else {
        program = programs_.find(capture, threads_);
        last_program = program;
        last_epoch = epoch;
    }

    if (settings_.debug_input) {
        log_inputs(capture);
    }
    program->run(capture, threads_);
    if (settings_.debug_output) {
        log_outputs(capture);
    }
    ++counters().graphs_run;
    counters().nodes_run += std::ssize(capture.graph.nodes);
}

}  // namespace ggml_openvino::runtime
