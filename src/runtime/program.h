#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "graph/capture.h"
#include "runtime/device.h"
#include "runtime/manifest.h"

namespace ggml_openvino::runtime {

class Instance;

/// A compiled model and the guards under which it computes its graph. It holds no state, and any number of
/// threads may run it.
class Program {
public:
    /// Imports the blob, whether it was just compiled or comes from disk: so the two cannot differ.
    /// Throws if that fails, or if its ports are not those of the graph.
    Program(const Device& device, const graph::Graph& graph, Manifest manifest, Blob blob, int threads);
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program();

    /// What keeps the program from running a graph of its structure, if anything.
    [[nodiscard]] const graph::Guard* broken_guard(const graph::Capture& capture) const;

    /// No guard may be broken.
    void run(const graph::Capture& capture, int threads);

    [[nodiscard]] std::chrono::steady_clock::time_point last_use() const { return last_use_; }

    [[nodiscard]] std::size_t size() const { return blob_.bytes.size(); }

    /// Frees the memory of past runs. The next one imports the blob again.
    void rest();
    [[nodiscard]] bool is_resting();

private:
    std::unique_ptr<Instance> take_instance(const graph::Graph& graph, int threads);

    ov::CompiledModel imported(int threads);

    const Device& device_;
    Manifest manifest_;
    Blob blob_;
    std::atomic<std::chrono::steady_clock::time_point> last_use_{std::chrono::steady_clock::now()};
    std::mutex mutex_;
    std::map<int, std::shared_ptr<ov::CompiledModel>> shared_;  ///< By threads.
    std::atomic<std::uint64_t> runs_ = 0;                       ///< Since the last import.
    std::vector<std::unique_ptr<Instance>> idle_;               ///< The most recently used is last.
};

}  // namespace ggml_openvino::runtime
