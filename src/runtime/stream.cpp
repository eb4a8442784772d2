// ggml numbers each graph that it splits. While the number repeats, the graph is not captured or checked
// again, and keeps its program unless that was evicted or the weights have changed.

#include "runtime/stream.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "graph/text.h"
#include "lower/lower.h"
#include "runtime/counters.h"
#include "runtime/diagnostics.h"
#include "runtime/fork.h"
#include "runtime/threads.h"

namespace ggml_openvino::runtime {
namespace {

/// More than any model has splits. Only a host that never previews gets this far.
constexpr std::size_t max_prepared = 1024;

}  // namespace

Stream::Stream(const host::Host& host, Refusals& refusals, ProgramCache& programs, const Settings& settings)
    : host_(host), refusals_(refusals), programs_(programs), settings_(settings) {
    check_threads();
    programs_.attach();
}

Stream::~Stream() {
    programs_.detach();
}

void Stream::preview(const host::GgmlGraph& split) {
    const Stopwatch stopwatch(counters().dispatch_ns);
    prepared_.clear();  // New splits get new uids.
    for (const Piece& piece : capture_pieces(split, /*watched=*/false)) {
        try {
            lower::check_sizes(piece.capture.graph, piece.capture.geometry);
        } catch (const Error&) {
            continue;  // No program could serve it, so it is no evidence. If it is run, that says why.
        }
        programs_.observe(piece.capture);
    }
}

std::vector<Stream::Piece> Stream::capture_pieces(const host::GgmlGraph& split, bool watched) const {
    std::vector<Piece> pieces;
    const auto add = [&](int begin, int end, host::GgmlTensor* passed_on) {
        host::GgmlGraph part = split;
        part.nodes += begin;
        part.n_nodes = end - begin;
        pieces.push_back(
            {split.uid, graph::capture(host_, part, watched && passed_on == nullptr), passed_on});
    };
    int begin = 0;
    for (int i = 0; i < split.n_nodes; ++i) {
        if (refusals_.passes_on(*split.nodes[i])) {
            add(std::exchange(begin, i + 1), i, split.nodes[i]);
        }
    }
    add(begin, split.n_nodes, nullptr);
    return pieces;
}

std::vector<Stream::Piece>& Stream::prepare(const host::GgmlGraph& split) {
    const Stopwatch stopwatch(counters().dispatch_ns);
    if (const auto known = prepared_.find(split.uid); split.uid != 0 && known != prepared_.end()) {
        return known->second;
    }
    if (prepared_.size() == max_prepared) {
        prepared_.clear();
    }
    // For an evaluation callback, the scheduler sends a split in parts that have neither a uid nor a size.
    // llama-imatrix then reads what went into the product that each part ends with.
    std::vector<Piece> pieces = capture_pieces(split, /*watched=*/split.uid == 0 && split.size == 0);
    for (const Piece& piece : pieces) {
        check_meaning(piece.capture);
    }
    return prepared_.insert_or_assign(split.uid, std::move(pieces)).first->second;
}

void Stream::check_meaning(const graph::Capture& capture) {
    lower::check_sizes(capture.graph, capture.geometry);
    for (const graph::Node& node : capture.graph.nodes) {
        if (const auto objection =
                refusals_.prover().objection(*capture.bindings[static_cast<std::size_t>(node.result)])) {
            throw Error("cannot run {}: {}", graph::describe(graph::signature(capture.graph, node)),
                        *objection);
        }
    }
}

void Stream::compute(const host::GgmlGraph& split) {
    check_threads();
    if (programs_.target().device().is_cpu()) {
        check_placement();
    }
    for (Piece& piece : prepare(split)) {
        if (options_.asks_to_abort()) {
            throw Aborted();
        }
        if (!piece.capture.graph.nodes.empty()) {
            run(piece);
        }
        if (piece.passed_on != nullptr) {
            pass_on(*piece.passed_on);
        }
    }
}

void Stream::bring_to_host(const host::GgmlTensor& tensor) {
    programs_.target().bring_to_host(host::bytes_of(tensor.view_src != nullptr ? *tensor.view_src : tensor));
}

void Stream::pass_on(host::GgmlTensor& node) {
    const host::CpuBackend& backend = cpu_backend_ ? *cpu_backend_ : cpu_backend_.emplace(host_);
    bring_to_host(node);
    for (const host::GgmlTensor* source : node.src) {
        if (source != nullptr) {
            bring_to_host(*source);
        }
    }
    backend.compute(node, std::max(options_.threads, 1));
    programs_.target().note_write(host::bytes_of(node.view_src != nullptr ? *node.view_src : node));
}

ProgramCache::Siblings Stream::siblings_of(const Piece& piece) const {
    ProgramCache::Siblings siblings;
    for (const auto& [uid, pieces] : prepared_) {
        for (const Piece& other : pieces) {
            // A split with no uid is not known to be part of any graph.
            if (&other != &piece && (other.uid == 0) == (piece.uid == 0) && !other.program.expired()) {
                siblings.push_back(other.program);
            }
        }
    }
    return siblings;
}

void Stream::run(Piece& piece) {
    const graph::Capture& capture = piece.capture;
    std::shared_ptr<Program> program = piece.program.lock();
    const std::uint64_t epoch = programs_.target().key_epoch();
    if (program && piece.epoch == epoch) {
        ++counters().memory_hits;
    } else {
        const auto start = std::chrono::steady_clock::now();
        ProgramSource source{};
        program = programs_.find(capture, options_.threads, siblings_of(piece), &source);
        if (on_first_program) {
            std::exchange(on_first_program, {})(capture, source, std::chrono::steady_clock::now() - start);
        }
        piece.program = program;
        piece.epoch = epoch;
    }

    if (settings_.debug_input) {
        for (const graph::TensorId root : capture.graph.given()) {
            bring_to_host(*capture.bindings[static_cast<std::size_t>(root)]);
        }
        log_inputs(capture);
    }
    program->run(capture, options_);
    if (settings_.debug_output) {
        log_outputs(capture);
    }
    ++counters().graphs_run;
    counters().nodes_run += std::ssize(capture.graph.nodes);
}

}  // namespace ggml_openvino::runtime
