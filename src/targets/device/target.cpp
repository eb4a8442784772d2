// Programs hold copies of weights and state, so this target follows every write to its buffers, and makes the
// weights' bytes part of the key.

#include "targets/device/target.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/size.h"
#include "formats/codebooks.h"
#include "os/memory.h"
#include "runtime/views.h"
#include "targets/device/builder.h"
#include "targets/device/executable.h"
#include "targets/device/write_tracker.h"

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

/// Host memory whose writes the tracker hears of.
class TrackedBuffer : public runtime::HostBuffer {
public:
    TrackedBuffer(WriteTracker& tracker, auto size_or_memory)
        : HostBuffer(size_or_memory), tracker_(tracker) {
        tracker_.open(HostBuffer::addresses());
    }
    ~TrackedBuffer() override { tracker_.close(HostBuffer::addresses()); }

    void write(std::span<std::byte> part, const void* from) override {
        HostBuffer::write(part, from);
        tracker_.changed(part);
    }

    void fill(std::span<std::byte> part, std::uint8_t value) override {
        HostBuffer::fill(part, value);
        tracker_.changed(part);
    }

private:
    WriteTracker& tracker_;
};

class DeviceTarget : public runtime::Target {
public:
    DeviceTarget(const Settings& settings, std::size_t device_index, TargetKind kind)
        : Target(settings, device_index),
          kind_(kind),
          capabilities_{.static_shapes = kind == TargetKind::static_shapes,
                        .f16 = device_.has_f16(),
                        .fp4 = device_.is_cpu(),
                        .fp8 = device_.is_cpu(),
                        .keeps_nan = !device_.is_cpu()} {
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
        return std::nullopt;
    }

    [[nodiscard]] runtime::Device::Memory memory() const override {
        runtime::Device::Memory found = device_.memory();
        if (!device_.is_cpu()) {
            // A buffer takes its place on the device only when a program first runs.
            found.free = std::min(found.free, found.total - std::min(found.total, tracker_.booked()));
        }
        return found;
    }

    [[nodiscard]] std::unique_ptr<runtime::Buffer> allocate(std::size_t size) override {
        check_room(size, 0);
        return std::make_unique<TrackedBuffer>(tracker_, size);
    }

    [[nodiscard]] std::unique_ptr<runtime::Buffer> borrow(std::span<std::byte> memory,
                                                          std::size_t largest_tensor) override {
        check_room(memory.size(), largest_tensor);
        return std::make_unique<TrackedBuffer>(tracker_, memory);
    }

    void note_write(ByteRange bytes) override { tracker_.changed(bytes); }

    [[nodiscard]] std::vector<store::Part> key_parts() const override {
        std::vector<store::Part> parts = device_.key_parts(name(kind_));
        parts.push_back(
            {"capabilities", fmt::format("f16={:d},fp4={:d},fp8={:d},nan={:d}", capabilities_.f16,
                                         capabilities_.fp4, capabilities_.fp8, capabilities_.keeps_nan)});
        // They come from the host, and the IQ formats' constants are made of them.
        parts.push_back({"codebooks", formats::codebooks_digest().hex()});
        return parts;
    }

    /// Reads the weights, unless the tracker knows their digests.
    [[nodiscard]] runtime::ProgramKey program_key(const Capture& capture) override {
        return {capture.graph.digest(),
                digest_weights(capture, [&](ByteRange weight) { return tracker_.digest(weight); })};
    }

    [[nodiscard]] std::uint64_t key_epoch() const override { return tracker_.epoch(); }

    /// A program serves one model, so the sizes of another could only make it slower.
    [[nodiscard]] Digest profile_key(const Capture& capture) const override {
        std::vector<graph::Layout> layouts;
        for (const graph::TensorId root : weight_roots(capture.graph)) {
            layouts.push_back(capture.geometry[root]);
        }
        const std::array both{capture.graph.digest(), Digest::of(std::as_bytes(std::span(layouts)))};
        return Digest::of(std::as_bytes(std::span(both)));
    }

    /// Scales in f32 add up to a third.
    [[nodiscard]] std::size_t weights_size(const Capture& capture) const override {
        std::size_t size = 0;
        for (const ByteRange weight : weights_of(capture)) {
            size += weight.size() + weight.size() / 3;
        }
        return size;
    }

    void release_weights(const Capture& capture) const override { os::release_pages(weights_of(capture)); }

    /// Users of NPUs report this limit.
    [[nodiscard]] std::size_t max_live_programs() const override {
        return device_.is_cpu() || device_.is_gpu() ? Target::max_live_programs() : 255;
    }

    [[nodiscard]] lower::Lowered lower(const Capture& capture, const runtime::ProgramKey& key,
                                       graph::Assumptions& assumptions) const override {
        const auto locate = [&](graph::TensorId root) { return runtime::memory_of(root, capture).data(); };
        DeviceBuilder builder(capture.graph, assumptions, capabilities_, locate);
        lower::Lowered lowered = lower::lower(capture.graph, assumptions, builder);
        // A mapped file can be overwritten, and its new bytes must not be stored under the old ones' key.
        if (key.weights != digest_weights(capture, Digest::of)) {
            throw Error("the model's file has changed since it was loaded; load it again");
        }
        release_weights(capture);
        return lowered;
    }

    [[nodiscard]] std::unique_ptr<runtime::Executable> load(const graph::Graph& graph,
                                                            std::span<const std::byte> interface,
                                                            runtime::Blob blob, int threads) override {
        return std::make_unique<DeviceExecutable>(device_, tracker_, graph,
                                                  DevicePorts::decode(interface, graph.tensors.size()),
                                                  std::move(blob), threads);
    }

private:
    /// Throws if the device has no room for what a buffer will need there.
    void check_room(std::size_t size, std::size_t largest_tensor) const {
        const runtime::Device::Memory room = memory();
        const std::size_t booked = tracker_.booked();
        if (booked + size > room.total) {
            throw Error(
                "{} has {} of memory, too little for {} on top of the {} in use; lower -ngl or -c, or use a "
                "smaller model",
                device_.name(), format_size(room.total), format_size(size), format_size(booked));
        }
        if (largest_tensor > room.largest) {
            throw Error("{} takes at most {} in one piece, and a tensor has {}; keep it on the CPU with -ot",
                        device_.name(), format_size(room.largest), format_size(largest_tensor));
        }
    }

    TargetKind kind_;
    Capabilities capabilities_;
    WriteTracker tracker_;
};

}  // namespace

std::unique_ptr<runtime::Target> make_target(const Settings& settings, std::size_t device_index,
                                             TargetKind kind) {
    return std::make_unique<DeviceTarget>(settings, device_index, kind);
}

}  // namespace ggml_openvino::device
