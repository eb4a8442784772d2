#pragma once

// The programs in memory, which all contexts on one device share.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "base/digest.h"
#include "graph/capture.h"
#include "graph/shape_profile.h"
#include "runtime/compiler.h"
#include "runtime/program.h"

namespace ggml_openvino::runtime {

/// Where a program was found.
enum class ProgramSource : std::uint8_t { memory, disk, compiler };

/// The programs that are live in this process, and the geometries that it has seen. Any thread may call.
class ProgramCache {
public:
    static constexpr std::size_t max_programs = 64;  ///< For each split of the graph that has the most.
    static constexpr std::size_t max_profiles = 256;

    using Gauge = std::function<Device::Memory()>;

    ProgramCache(Target& target, const Settings& settings)
        : ProgramCache(target, settings, [&target] { return target.memory(); }) {}
    ProgramCache(Target& target, const Settings& settings, Gauge memory);
    ProgramCache(const ProgramCache&) = delete;
    ProgramCache& operator=(const ProgramCache&) = delete;
    ~ProgramCache() { target_.on_weights_freed({}); }

    [[nodiscard]] Target& target() const { return target_; }

    /// Streams say when they come and go. After the last, programs give up the memory of their runs.
    void attach();
    void detach();

    /// Notes a graph that may or may not be run.
    void observe(const graph::Capture& capture);

    /// The programs of a graph's other splits. Each token needs them all, so none makes room for another.
    using Siblings = std::vector<std::weak_ptr<Program>>;

    /// A program of the capture's key whose guards hold: from memory, else from the compiler.
    [[nodiscard]] std::shared_ptr<Program> find(const graph::Capture& capture, int threads,
                                                const Siblings& siblings = {},
                                                ProgramSource* source = nullptr, Progress progress = {});

private:
    struct Live {
        ProgramKey key;
        std::shared_ptr<Program> program;
    };

    struct Seen {
        graph::ShapeProfile profile;
        std::uint64_t last_use = 0;
    };

    void drop_programs_of(const Digest& weights);
    std::shared_ptr<Program> find_live(const ProgramKey& key, const graph::Capture& capture);
    std::shared_ptr<Program> find_stored(Compiler::Search& search);
    std::shared_ptr<Program> add(const ProgramKey& key, std::shared_ptr<Program> program);

    // These need `mutex_`.
    graph::ShapeProfile& profile(const graph::Capture& capture);
    void explain_miss(const ProgramKey& key, const graph::Capture& capture) const;
    void make_room(const ProgramKey& key, const graph::Capture& capture, const Siblings& siblings);

    Target& target_;
    Gauge memory_;
    Compiler compiler_;
    // Taken in this order. Others go on loading while one thread compiles, and running while one loads.
    std::mutex compiling_;
    std::mutex loading_;
    std::mutex mutex_;
    std::vector<Live> live_;  ///< Oldest first.
    std::map<Digest, Seen> seen_;
    std::uint64_t clock_ = 0;
    int streams_ = 0;
    std::size_t most_splits_ = 1;  ///< Of any graph since there were no streams.
};

}  // namespace ggml_openvino::runtime
