// ggml numbers each graph that it splits. While the number repeats, the graph is not captured or checked
// again, and keeps its program unless that was evicted or the weights have changed.

#include "runtime/stream.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/log.h"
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

host::GgmlGraph part_of(host::GgmlGraph split, int begin, int end) {
    split.nodes += begin;
    split.n_nodes = end - begin;
    return split;
}

const host::GgmlTensor& tensor_of(graph::TensorId id, const graph::Capture& capture) {
    return *capture.bindings[static_cast<std::size_t>(id)];
}

}  // namespace

Stream::Stream(const host::Host& host, Refusals& refusals, ProgramCache& programs, const Settings& settings)
    : host_(host),
      refusals_(refusals),
      programs_(programs),
      settings_(settings),
      fallback_(host, programs.target()) {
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
        if (piece.passed_on != nullptr) {
            continue;
        }
        try {
            lower::check_sizes(piece.capture.graph, piece.capture.geometry);
        } catch (const Error&) {
            continue;  // No program could serve it, so it is no evidence. If it is run, that says why.
        }
        programs_.observe(piece.capture);
    }
}

void Stream::add_pieces(const host::GgmlGraph& part, bool watched, std::vector<Piece>& pieces) const {
    graph::Capture whole = graph::capture(host_, part, watched);
    const std::vector<Segment> segments = programs_.target().divide(whole);
    if (segments.empty()) {
        pieces.push_back({part.uid, std::move(whole)});
        return;
    }
    int begin = 0;
    std::span<const graph::Node> rest = whole.graph.nodes;
    for (const Segment& segment : segments) {
        const std::span nodes = rest.first(segment.nodes);
        rest = rest.subspan(segment.nodes);
        // ggml's list has the views too.
        int end = begin;
        while (part.nodes[end++] != &tensor_of(nodes.back().result, whole)) {
        }
        const host::GgmlGraph own =
            part_of(part, std::exchange(begin, end), rest.empty() ? part.n_nodes : end);
        if (segment.on_host) {
            for (const graph::Node& node : nodes) {
                pieces.push_back({part.uid, {}, &tensor_of(node.result, whole)});
            }
        } else {
            pieces.push_back({part.uid, graph::capture(host_, own, watched && rest.empty())});
            pieces.back().capture.graph.is_continued = std::ranges::any_of(
                rest, [](const graph::Node& node) { return node.op.name.text().starts_with("MUL_MAT"); });
        }
    }
}

std::vector<Stream::Piece> Stream::capture_pieces(const host::GgmlGraph& split, bool watched) const {
    std::vector<Piece> pieces;
    int begin = 0;
    for (int i = 0; i < split.n_nodes; ++i) {
        if (refusals_.passes_on(*split.nodes[i])) {
            add_pieces(part_of(split, std::exchange(begin, i + 1), i), /*watched=*/false, pieces);
            pieces.push_back({split.uid, {}, split.nodes[i]});
        }
    }
    add_pieces(part_of(split, begin, split.n_nodes), watched, pieces);
    std::erase_if(pieces, [](const Piece& piece) {
        return piece.capture.graph.nodes.empty() && piece.passed_on == nullptr;
    });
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
    std::vector<Digest> kinds;
    for (Piece& piece : pieces) {
        check_meaning(piece.capture);
        if (pieces.size() > 1 && piece.passed_on == nullptr) {
            const Digest kind = piece.capture.graph.digest();
            const auto known = std::ranges::find(kinds, kind);
            piece.progress.part = 1 + static_cast<int>(known - kinds.begin());
            if (known == kinds.end()) {
                kinds.push_back(kind);
            }
        }
    }
    for (Piece& piece : pieces) {
        piece.progress.parts = static_cast<int>(kinds.size());
    }
    return prepared_.insert_or_assign(split.uid, std::move(pieces)).first->second;
}

void Stream::check_meaning(const graph::Capture& capture) {
    lower::check_sizes(capture.graph, capture.geometry);
    for (const graph::Node& node : capture.graph.nodes) {
        if (const auto objection = refusals_.prover().objection(tensor_of(node.result, capture))) {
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
    std::vector<Piece>& pieces = prepare(split);
    for (Piece& piece : pieces) {
        if (options_.asks_to_abort()) {
            throw Aborted();
        }
        if (piece.passed_on != nullptr) {
            fallback_.compute(*piece.passed_on, options_.threads);
        } else {
            run(piece);
        }
    }
    counters().graphs_run += pieces.empty() ? 0 : 1;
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
    const Tiling tiling = programs_.target().run_in_tiles(
        capture, [&](const graph::Capture& tile) { run_program(piece, tile); });
    if (tiling == Tiling::given_up) {
        for (const graph::Node& node : capture.graph.nodes) {
            fallback_.compute(tensor_of(node.result, capture), options_.threads);
        }
        return;
    }
    if (tiling == Tiling::none) {
        run_program(piece, capture);
    }
    counters().nodes_run += std::ssize(capture.graph.nodes);
}

void Stream::run_program(Piece& piece, const graph::Capture& capture) {
    std::shared_ptr<Program> program = piece.program.lock();
    const std::uint64_t epoch = programs_.target().key_epoch();
    // The tiles of a piece have one structure, but may have several sizes.
    if (program && piece.epoch == epoch &&
        (!capture.graph.is_tile || program->broken_guard(capture) == nullptr)) {
        ++counters().memory_hits;
    } else {
        const auto start = std::chrono::steady_clock::now();
        ProgramSource source{};
        program = programs_.find(capture, options_.threads, siblings_of(piece), &source, piece.progress);
        if (on_first_program) {
            std::exchange(on_first_program, {})(capture, source, std::chrono::steady_clock::now() - start);
        }
        piece.program = program;
        piece.epoch = epoch;
    }

    if (settings_.debug_input) {
        log::info("run of {}", programs_.target().program_key(capture).graph.hex());
        for (const graph::TensorId root : capture.graph.given()) {
            programs_.target().bring_to_host(host::bytes_of(tensor_of(root, capture)));
        }
        log_inputs(capture);
    }
    program->run(capture, options_);
    if (settings_.debug_output) {
        log_outputs(capture);
    }
}

}  // namespace ggml_openvino::runtime
