// The device holds copies of weights and state, so this target follows every write to its buffers. Where the
// weights are compiled in, their bytes are part of the key.

#include "targets/device/target.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "formats/codebooks.h"
#include "os/memory.h"
#include "runtime/views.h"
#include "targets/device/buffers.h"
#include "targets/device/builder.h"
#include "targets/device/executable.h"
#include "targets/device/tiles/division.h"
#include "targets/device/tiles/tiles.h"
#include "targets/device/trials.h"

namespace ggml_openvino::device {
namespace {

using graph::Capture;

std::vector<graph::TensorId> weight_roots(const graph::Graph& graph) {
    std::vector<graph::TensorId> roots = graph.given();
    std::erase_if(roots, [&](graph::TensorId root) { return graph[root].role != graph::Role::weight; });
    return roots;
}

std::vector<ByteRange> weights_of(const Capture& capture) {
    std::vector<ByteRange> weights;
    for (const graph::TensorId root : weight_roots(capture.graph)) {
        weights.emplace_back(runtime::memory_of(root, capture));
    }
    return weights;
}

template <typename Hash>
Digest digest_weights(const Capture& capture, const Hash& hash) {
    std::vector<Digest> digests;
    for (const ByteRange weight : weights_of(capture)) {
        digests.push_back(hash(weight));
    }
    return Digest::of(std::as_bytes(std::span(digests)));
}

Digest digest_with(const graph::Graph& graph, std::span<const std::byte> more) {
    const std::array both{graph.digest(), Digest::of(more)};
    return Digest::of(std::as_bytes(std::span(both)));
}

/// Tiles of other sizes have a key and a profile of their own, so none is ever padded.
Digest digest_with_sizes(const Capture& capture) {
    std::vector<graph::Index> sizes;
    sizes.reserve(capture.geometry.layouts.size());
    for (const graph::Layout& layout : capture.geometry.layouts) {
        sizes.push_back(layout.ne);
    }
    return digest_with(capture.graph, std::as_bytes(std::span(sizes)));
}

/// As of OpenVINO 2026.5. Only the NPU 3720 fails on such a PAD.
bool fails_on_an_npu(const graph::Operation& op) {
    const auto is_padded = [&](std::size_t axis) {
        return op.params[2 * axis] + op.params[2 * axis + 1] > 0;
    };
    constexpr std::array<std::size_t, 4> axes{0, 1, 2, 3};
    return op.name == "CONV_3D" || (op.name == "PAD" && std::ranges::count_if(axes, is_padded) > 2);
}

class DeviceTarget : public runtime::Target {
public:
    DeviceTarget(const Settings& settings, std::size_t device_index, TargetKind kind,
                 const std::optional<Capabilities>& capabilities)
        : Target(settings, device_index),
          kind_(kind),
          capabilities_(capabilities.value_or(Capabilities::of(device_, kind, settings.requantize))),
          trials_(device_, capabilities_, settings),
          buffers_(device_, std::bind_front(&DeviceTarget::forget_weights_in, this)) {
        if (capabilities_.static_shapes && device_.is_gpu()) {
            log::warning(
                "on a GPU, the static target computes some models wrongly; unset GGML_OPENVINO_TARGET");
        }
    }

    /// A value has to be encoded again to be written, and blocks may then differ from those that were read.
    [[nodiscard]] std::optional<std::string> refusal(const graph::Signature& signature) const override {
        const formats::FormatInfo& result = formats::info(lower::format_of({.type = signature.result}));
        const bool moves_blocks =
            result.block_elements > 1 && signature.sources[0].name == signature.result.name;
        if (moves_blocks || (result.decodable && !result.writable)) {
            return fmt::format("the {} target cannot copy {}", name(kind_), result.name);
        }
        if (capabilities_.static_shapes && capabilities_.computes_in_f16 && fails_on_an_npu(signature.op)) {
            return "Intel's compiler for NPUs rejects it";
        }
        return std::nullopt;
    }

    [[nodiscard]] runtime::Device::Memory memory() const override { return buffers_.room(); }

    [[nodiscard]] std::unique_ptr<runtime::Buffer> allocate(std::size_t size) override {
        return buffers_.allocate(size);
    }

    [[nodiscard]] std::unique_ptr<runtime::Buffer> borrow(std::span<std::byte> memory,
                                                          std::size_t largest_tensor) override {
        return buffers_.borrow(memory, largest_tensor);
    }

    [[nodiscard]] std::size_t stored_size(formats::Format format, const graph::Index& sizes) const override {
        const WeightUse use =
            sizes[2] > 1 && capabilities_.fused_experts ? WeightUse::experts : WeightUse::matmul;
        const std::int64_t elements = sizes[0] * sizes[1] * sizes[2] * sizes[3];
        return elements > 0 && formats::info(format).block_elements > 1
                   ? WeightForm::of(format, sizes[0], use, capabilities_).bytes_for(elements)
                   : 0;
    }

    void bring_to_host(ByteRange bytes) override { buffers_.memory().bring_to_host(bytes); }
    void note_write(ByteRange root, std::span<const ByteRange> parts) override {
        buffers_.tracker().changed(root, parts);
    }

    [[nodiscard]] std::vector<runtime::Segment> divide(const Capture& capture) const override {
        return holds_weights() ? Target::divide(capture) : device::divide(capture);
    }

    [[nodiscard]] runtime::Tiling run_in_tiles(const Capture& capture, const RunTile& run) override {
        const runtime::Tiling tiling =
            holds_weights() ? runtime::Tiling::none : device::run_in_tiles(capture, run);
        if (tiling == runtime::Tiling::done) {
            for (const graph::TensorId root : capture.graph.returned()) {
                buffers_.tracker().changed(runtime::memory_of(root, capture));
            }
        }
        return tiling;
    }

    [[nodiscard]] std::vector<store::Part> key_parts(const graph::Graph& graph) const override {
        std::vector<store::Part> parts = device_.key_parts(name(kind_));
        parts.push_back({"capabilities", trials_.capabilities_for(graph).text()});
        // They come from the host, and the IQ formats' constants are made of them.
        parts.push_back({"codebooks", formats::codebooks_digest().hex()});
        return parts;
    }

    /// Reads the weights, unless the tracker knows their digests.
    [[nodiscard]] runtime::ProgramKey program_key(const Capture& capture) override {
        if (!holds_weights()) {
            return {capture.graph.is_tile ? digest_with_sizes(capture) : capture.graph.digest(),
                    std::nullopt};
        }
        const Digest weights = digest_weights(capture, [&](ByteRange weight) {
            bring_to_host(weight);
            return buffers_.tracker().digest(weight);
        });
        if (const std::vector<ByteRange> all = weights_of(capture); !all.empty()) {
            const std::scoped_lock lock(mutex_);
            copies_.emplace(weights, all.front().data());
        }
        return {capture.graph.digest(), weights};
    }

    [[nodiscard]] std::uint64_t key_epoch() const override { return buffers_.tracker().epoch(); }

    /// A program serves one model, so the sizes of another could only make it slower.
    [[nodiscard]] Digest profile_key(const Capture& capture) const override {
        if (capture.graph.is_tile) {
            return digest_with_sizes(capture);
        }
        std::vector<graph::Layout> layouts;
        for (const graph::TensorId root : weight_roots(capture.graph)) {
            layouts.push_back(capture.geometry[root]);
        }
        return digest_with(capture.graph, std::as_bytes(std::span(layouts)));
    }

    [[nodiscard]] std::size_t weights_size(const Capture& capture) const override {
        std::size_t size = 0;
        for (const graph::TensorId root : weight_roots(capture.graph)) {
            size += std::max(runtime::memory_of(root, capture).size(),
                             stored_size(lower::format_of(capture.graph[root]), capture.geometry[root].ne));
        }
        return size;
    }

    void release_weights(const Capture& capture) const override {
        if (holds_weights()) {
            os::release_pages(weights_of(capture));
        }
    }

    /// Users of NPUs report this limit.
    [[nodiscard]] std::size_t max_live_programs() const override {
        return device_.is_npu() ? 255 : Target::max_live_programs();
    }

    [[nodiscard]] lower::Lowered lower(const Capture& capture, const runtime::ProgramKey& key,
                                       graph::Assumptions& assumptions) const override {
        const auto locate = [&](graph::TensorId root) { return runtime::memory_of(root, capture).data(); };
        DeviceBuilder builder(capture.graph, assumptions, trials_.capabilities_for(capture.graph), locate);
        lower::Lowered lowered = lower::lower(capture.graph, assumptions, builder);
        // A mapped file can be overwritten, and its new bytes must not be stored under the old ones' key.
        if (holds_weights() && key.weights != digest_weights(capture, Digest::of)) {
            throw Error("the model's file has changed since it was loaded; load it again");
        }
        release_weights(capture);
        return lowered;
    }

    [[nodiscard]] std::unique_ptr<runtime::Executable> load(const graph::Graph& graph,
                                                            std::span<const std::byte> interface,
                                                            runtime::Blob blob, int threads) override {
        std::call_once(introduced_, [&] { log::info("{} {}", device_.name(), capabilities_.summary()); });
        auto executable = std::make_unique<DeviceExecutable>(
            buffers_, capabilities_, graph, DevicePorts::decode(interface, graph), std::move(blob), threads);
        if (!executable->updates_in_place(threads)) {
            trials_.reject_attention(graph);
            throw runtime::LowerAgain();
        }
        return executable;
    }

private:
    /// Whether programs do.
    [[nodiscard]] bool holds_weights() const { return !capabilities_.static_shapes; }

    void forget_weights_in(ByteRange buffer) {
        std::set<Digest> gone;
        {
            const std::scoped_lock lock(mutex_);
            std::erase_if(copies_, [&](const auto& copy) {
                const bool is_freed =
                    copy.second >= buffer.data() && copy.second < buffer.data() + buffer.size();
                if (is_freed) {
                    gone.insert(copy.first);
                }
                return is_freed;
            });
            for (const auto& [weights, address] : copies_) {
                gone.erase(weights);
            }
        }
        if (weights_freed_) {
            std::ranges::for_each(gone, weights_freed_);
        }
    }

    TargetKind kind_;
    Capabilities capabilities_;
    mutable Trials trials_;
    std::once_flag introduced_;
    std::mutex mutex_;
    /// The digest of the weights of each graph so far, with the address of its first. A model may be loaded
    /// twice.
    std::set<std::pair<Digest, const std::byte*>> copies_;
    Buffers buffers_;
};

}  // namespace

std::unique_ptr<runtime::Target> make_target(const Settings& settings, std::size_t device_index,
                                             TargetKind kind,
                                             const std::optional<Capabilities>& capabilities) {
    return std::make_unique<DeviceTarget>(settings, device_index, kind, capabilities);
}

}  // namespace ggml_openvino::device
