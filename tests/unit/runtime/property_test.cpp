// Random graphs equal ggml's, whatever ran before them and however they are split.
// GTEST_RANDOM_SEED=N tries other graphs.

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <random>

#include "unit/runtime/process.h"
#include "unit/runtime/random_graph.h"

namespace ggml_openvino::runtime {
namespace {

constexpr unsigned structures = 16;
constexpr unsigned geometries = 16;

using Compute = std::function<void(const host::GgmlGraph&)>;

struct Tally {
    int right = 0;
    int wrong = 0;
    int failed = 0;
    std::string first_fault;
};

/// Cuts the graph in up to three, and leaves some of the parts to ggml.
void compute_in_splits(const rig::BuiltGraph& built, unsigned seed, const Compute& compute) {
    std::mt19937 random(seed);
    for (int begin = 0; begin < built.nodes();) {
        const int end = std::min(built.nodes(), begin + built.nodes() / 3 + static_cast<int>(random() % 12));
        if (random() % 4 == 0) {
            rig::compute_on_cpu(built.split(begin, end));
        } else {
            compute(built.split(begin, end));
        }
        begin = end;
    }
}

Tally try_graphs(const Compute& compute, bool split) {
    const auto first = static_cast<unsigned>(GTEST_FLAG_GET(random_seed)) * structures;
    Tally tally;
    for (unsigned structure = first; structure < first + structures; ++structure) {
        for (unsigned geometry = 0; geometry < geometries; ++geometry) {
            const Seeds seeds{structure, structure * geometries + geometry / 8,
                              structure * geometries + geometry};
            const rig::GraphSpec spec = random_graph(seeds);
            const rig::BuiltGraph built(spec);
            std::string fault;
            try {
                split ? compute_in_splits(built, structure + geometry / 6, compute) : compute(built.whole());
                const double error = rig::error(rig::expected(spec), built.results());
                ++(error <= rig::rounding ? tally.right : tally.wrong);
                fault = error <= rig::rounding ? "" : fmt::format("an error of {}", error);
            } catch (const std::exception& error) {
                ++tally.failed;
                fault = error.what();
            }
            if (tally.first_fault.empty() && !fault.empty()) {
                tally.first_fault = fmt::format("structure {}, geometry {}: {}", structure, geometry, fault);
            }
        }
    }
    return tally;
}

class RandomGraphs : public WithCache {};

TEST_F(RandomGraphs, EqualGgmlWhole) {
    Process process;
    const Rise reuses(counters().memory_hits);
    const Tally tally =
        try_graphs([&](const host::GgmlGraph& graph) { process.stream.compute(graph); }, false);
    EXPECT_EQ(tally.right, structures * geometries) << tally.first_fault;
    EXPECT_GT(*reuses, structures) << "too few programs were reused for this to test reuse";
}

TEST_F(RandomGraphs, EqualGgmlInSplitsAndAgainFromDisk) {
    for (const bool warm : {false, true}) {
        Process process(folder);
        const Rise compiles(counters().compiles);
        const Tally tally =
            try_graphs([&](const host::GgmlGraph& graph) { process.stream.compute(graph); }, true);
        EXPECT_EQ(tally.right, structures * geometries) << tally.first_fault;
        EXPECT_EQ(*compiles == 0, warm);
    }
}

TEST_F(RandomGraphs, StayRightInTheFormsForAGpu) {
    Process process(tuned_for_xmx);
    const Tally tally =
        try_graphs([&](const host::GgmlGraph& graph) { process.stream.compute(graph); }, false);
    EXPECT_EQ(tally.right, structures * geometries) << tally.first_fault;
}

// This is the fault that guards exist for: a program reused for every graph of its structure.
TEST_F(RandomGraphs, GoWrongIfGuardsAreIgnored) {
    Process process;
    std::map<Digest, std::shared_ptr<Program>> programs;
    const auto ignore_guards = [&](const host::GgmlGraph& graph) {
        const graph::Capture capture = graph::capture(rig::ggml(), graph);
        std::shared_ptr<Program>& program = programs[capture.graph.digest()];
        if (!program) {
            program = process.programs.find(capture, 1);
        }
        program->run(capture, {.threads = 1});
    };
    const Tally tally = try_graphs(ignore_guards, false);
    std::cout << tally.right << " right, " << tally.wrong << " silently wrong, " << tally.failed
              << " failed\n";
    EXPECT_GE(tally.right, structures);
    EXPECT_GT(tally.wrong + tally.failed, structures);
}

}  // namespace
}  // namespace ggml_openvino::runtime
