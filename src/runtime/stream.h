#pragma once

// A stream takes a graph from ggml to its results: it captures the graph, finds a program and runs that.

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "base/settings.h"
#include "graph/capture.h"
#include "host/host.h"
#include "runtime/fallback.h"
#include "runtime/program_cache.h"
#include "runtime/refusals.h"
#include "runtime/run_options.h"

namespace ggml_openvino::runtime {

/// Runs the graphs of one ggml backend, which is one thread's at a time.
class Stream {
public:
    Stream(const host::Host& host, Refusals& refusals, ProgramCache& programs, const Settings& settings);
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream();

    [[nodiscard]] RunOptions& options() { return options_; }

    /// Is called once, when the stream has its first program and before that runs.
    std::function<void(const graph::Capture&, ProgramSource, std::chrono::duration<double> wait)>
        on_first_program;

    /// The scheduler shows each graph as it splits it, its worst cases before any run.
    void preview(const host::GgmlGraph& split);

    /// Throws Aborted if the host asks for that.
    void compute(const host::GgmlGraph& split);

private:
    /// Some nodes of a split that are one program, or else one that is passed on to ggml's CPU backend.
    /// Unless the target divides it, nearly every split is one piece.
    struct Piece {
        std::uint64_t uid;  ///< Of the split.
        graph::Capture capture;
        const host::GgmlTensor* passed_on = nullptr;
        Progress progress{};
        std::weak_ptr<Program> program{};
        std::uint64_t epoch = 0;  ///< The target's `key_epoch` when the program was found.
    };

    [[nodiscard]] std::vector<Piece> capture_pieces(const host::GgmlGraph& split, bool watched) const;

    /// The same for nodes of which none is refused.
    void add_pieces(const host::GgmlGraph& part, bool watched, std::vector<Piece>& pieces) const;
    std::vector<Piece>& prepare(const host::GgmlGraph& split);

    /// Throws unless each op means what its rule does. Not every host asks before it sends a graph.
    void check_meaning(const graph::Capture& capture);

    [[nodiscard]] ProgramCache::Siblings siblings_of(const Piece& piece) const;
    void run(Piece& piece);

    /// `capture` is the piece's own, or one of its tiles.
    void run_program(Piece& piece, const graph::Capture& capture);

    const host::Host& host_;
    Refusals& refusals_;
    ProgramCache& programs_;
    const Settings& settings_;
    RunOptions options_;
    Fallback fallback_;

    /// The splits of the host's present graph, by uid. For most tokens it sends them again unchanged.
    std::unordered_map<std::uint64_t, std::vector<Piece>> prepared_;
};

}  // namespace ggml_openvino::runtime
