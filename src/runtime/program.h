#pragma once

// A program is a compiled model, together with the guards under which it computes its graph.

#include <atomic>
#include <chrono>
#include <memory>
#include <vector>

#include "graph/capture.h"
#include "runtime/manifest.h"
#include "runtime/target.h"

namespace ggml_openvino::runtime {

/// Any number of threads may run it.
class Program {
public:
    /// Imports the blob, whether it was just compiled or comes from disk: so the two cannot differ.
    /// Throws if that fails, or if its ports are not those of the graph.
    Program(Target& target, const graph::Graph& graph, const Manifest& manifest, const Blob& blob,
            int threads);
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program();

    /// What keeps the program from running a graph of its structure, if anything.
    [[nodiscard]] const graph::Guard* broken_guard(const graph::Capture& capture) const;

    /// No guard may be broken.
    void run(const graph::Capture& capture, const RunOptions& options);

    [[nodiscard]] std::chrono::steady_clock::time_point last_use() const { return last_use_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    // As in `Executable`.
    void unload() { executable_->unload(); }
    [[nodiscard]] bool is_loaded() { return executable_->is_loaded(); }

private:
    std::vector<graph::Guard> guards_;
    std::size_t size_;  ///< Of the blob.
    std::unique_ptr<Executable> executable_;
    std::atomic<std::chrono::steady_clock::time_point> last_use_{std::chrono::steady_clock::now()};
};

}  // namespace ggml_openvino::runtime
