#pragma once

// The one way from the runtime into a target. A target decides how graphs become OpenVINO models for a
// device, and owns all that follows from that: its buffers, its weights and its refusals.
//
// Where a function has a default, that suits a target whose programs read weights and state where they lie.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/digest.h"
#include "formats/format.h"
#include "graph/assumptions.h"
#include "graph/capture.h"
#include "lower/lower.h"
#include "runtime/buffer.h"
#include "runtime/device.h"
#include "runtime/run_options.h"

namespace ggml_openvino::runtime {

/// What a graph must share with another for one program to serve both, before any guard is asked.
struct ProgramKey {
    Digest graph;
    std::optional<Digest> weights;  ///< Of every byte of them, if programs hold them.

    bool operator==(const ProgramKey&) const = default;
};

/// From `Target::load`: the model came out wrong, and the target will lower this graph in another way from
/// now on. It is no `std::exception`, since it is no failure.
struct LowerAgain {};

/// A blob that a target has loaded. It holds no state, and any number of threads may run it.
class Executable {
public:
    virtual ~Executable() = default;

    /// Binds the capture's tensors, computes, and leaves the results in them.
    virtual void run(const graph::Capture& capture, const RunOptions& options) = 0;

    /// Frees the memory of past runs. The next one imports the blob again.
    virtual void unload() = 0;
    [[nodiscard]] virtual bool is_loaded() = 0;
};

/// Consecutive nodes of a split, which are one program or are passed on to ggml's CPU backend.
struct Segment {
    std::size_t nodes = 0;
    bool on_host = false;
};

/// What has come of `Target::run_in_tiles`.
enum class Tiling : std::uint8_t {
    none,     ///< The graph has no tiles, and is one program.
    done,     ///< Its results are in place.
    given_up  ///< Its tiles would be wrong for this run's data, so its nodes must be passed on.
};

/// Any thread may call.
class Target {
public:
    Target(const Settings& settings, std::size_t device_index) : device_(settings, device_index) {}
    Target(const Target&) = delete;
    Target& operator=(const Target&) = delete;
    virtual ~Target() = default;

    [[nodiscard]] const Device& device() const { return device_; }

    // Refusals

    /// Why this target does not run an op that has a rule, or nothing if it does.
    [[nodiscard]] virtual std::optional<std::string> refusal(const graph::Signature& /*signature*/) const {
        return std::nullopt;
    }

    // Buffers

    [[nodiscard]] virtual Device::Memory memory() const { return device_.memory(); }

    /// Throws if there is no room.
    [[nodiscard]] virtual std::unique_ptr<Buffer> allocate(std::size_t size) {
        return std::make_unique<HostBuffer>(size);
    }

    /// The same over memory that the host keeps, such as a mapped GGUF.
    [[nodiscard]] virtual std::unique_ptr<Buffer> borrow(std::span<std::byte> memory,
                                                         std::size_t /*largest_tensor*/) {
        return std::make_unique<HostBuffer>(memory);
    }

    /// What the device needs for a tensor of weights, or 0 if that is just the tensor's own size.
    [[nodiscard]] virtual std::size_t stored_size(formats::Format /*format*/,
                                                  const graph::Index& /*sizes*/) const {
        return 0;
    }

    /// This part of a buffer is about to be used through its addresses.
    virtual void bring_to_host(std::span<const std::byte> /*bytes*/) {}

    /// ggml's CPU backend has computed an op into these parts of a root.
    virtual void note_write(std::span<const std::byte> /*root*/,
                            std::span<const std::span<const std::byte>> /*parts*/) {}

    // Pieces

    /// All the graph's nodes in order, or nothing if it stays whole. Reads no tensor's data.
    [[nodiscard]] virtual std::vector<Segment> divide(const graph::Capture& /*capture*/) const { return {}; }

    /// Computes the graph a part of its batch at a time, with a call of `run` for each.
    using RunTile = std::function<void(const graph::Capture& tile)>;
    [[nodiscard]] virtual Tiling run_in_tiles(const graph::Capture& /*capture*/, const RunTile& /*run*/) {
        return Tiling::none;
    }

    // Keys

    /// All that a blob for the graph depends on, other than its `ProgramKey` and its guards.
    [[nodiscard]] virtual std::vector<store::Part> key_parts(const graph::Graph& graph) const = 0;

    [[nodiscard]] virtual ProgramKey program_key(const graph::Capture& capture) {
        return {capture.graph.digest(), std::nullopt};
    }

    /// Rises whenever a `ProgramKey` that was given may no longer be right.
    [[nodiscard]] virtual std::uint64_t key_epoch() const { return 0; }

    /// Graphs with equal profile keys share a `graph::ShapeProfile`. Reads no tensor's data.
    [[nodiscard]] virtual Digest profile_key(const graph::Capture& capture) const {
        return capture.graph.digest();
    }

    // Weights

    /// About how much of `memory` a program for this graph would take for its weights.
    [[nodiscard]] virtual std::size_t weights_size(const graph::Capture& /*capture*/) const { return 0; }

    /// A program is about to be imported or compiled, so the host's copy of its weights may be paged out.
    virtual void release_weights(const graph::Capture& /*capture*/) const {}

    /// `listener` is given a `ProgramKey::weights` when the host has freed the last copy of those.
    using WeightsListener = std::function<void(const Digest&)>;
    void on_weights_freed(WeightsListener listener) { weights_freed_ = std::move(listener); }

    // Programs

    /// The most programs that the device's driver can have loaded.
    [[nodiscard]] virtual std::size_t max_live_programs() const {
        return std::numeric_limits<std::size_t>::max();
    }

    /// Lowers the graph with this target's `lower::Builder`. No op of it may be refused.
    [[nodiscard]] virtual lower::Lowered lower(const graph::Capture& capture, const ProgramKey& key,
                                               graph::Assumptions& assumptions) const = 0;

    /// Imports the blob. Throws if that fails, or if its ports are not what the interface and the graph call
    /// for.
    [[nodiscard]] virtual std::unique_ptr<Executable> load(const graph::Graph& graph,
                                                           std::span<const std::byte> interface, Blob blob,
                                                           int threads) = 0;

protected:
    Device device_;
    WeightsListener weights_freed_;
};

/// Why the op has no rule or the target does not run it, or nothing if it runs.
inline std::optional<std::string> refusal(const Target& target, const graph::Signature& signature) {
    if (std::optional<std::string> reason = lower::refusal(signature)) {
        return reason;
    }
    return target.refusal(signature);
}

}  // namespace ggml_openvino::runtime
