#pragma once

// A stream takes a graph from ggml to its results: it captures the graph, finds a program and runs that.

#include <cstdint>
#include <memory>
#include <unordered_map>

#include "base/settings.h"
#include "graph/capture.h"
#include "host/host.h"
#include "runtime/program_cache.h"
#include "runtime/proof/prover.h"

namespace ggml_openvino::runtime {

/// Runs the graphs of one ggml backend, which is one thread's at a time.
class Stream {
public:
    Stream(const host::Host& host, Prover& prover, ProgramCache& programs, const Settings& settings);
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream();

    void set_threads(int threads) { threads_ = threads; }

    /// The scheduler shows each graph as it splits it, its worst cases before any run.
    void preview(const host::GgmlGraph& split);

    void compute(const host::GgmlGraph& split);

private:
    /// A graph that the host may send again unchanged, as it does for most tokens.
    struct Prepared {
        graph::Capture capture;
        std::weak_ptr<Program> program;
        std::uint64_t epoch = 0;  ///< The target's `key_epoch` when the program was found.
    };

    Prepared& prepare(const host::GgmlGraph& split);

    /// Throws unless each op means what its rule does. Not every host asks before it sends a graph.
    void check_meaning(const graph::Capture& capture);

    const host::Host& host_;
    Prover& prover_;
    ProgramCache& programs_;
    const Settings& settings_;
    int threads_ = 0;
    std::unordered_map<std::uint64_t, Prepared> prepared_;  ///< By uid.
};

}  // namespace ggml_openvino::runtime
