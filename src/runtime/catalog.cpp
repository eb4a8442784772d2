#include "runtime/catalog.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "graph/text.h"
#include "runtime/counters.h"

namespace ggml_openvino::runtime {

void Catalog::attach() {
    const std::scoped_lock lock(mutex_);
    ++streams_;
}

void Catalog::detach() {
    const std::scoped_lock lock(mutex_);
    if (--streams_ == 0) {
        for (const Live& live : live_) {
            live.program->rest();
        }
    }
}

void Catalog::observe(const graph::Capture& capture) {
    const Digest structure = capture.graph.digest();
    const std::scoped_lock lock(mutex_);
    history(structure).observe(capture.geometry);
}

std::shared_ptr<Program> Catalog::find(const graph::Capture& capture, int threads) {
    Digest structure;
    {
        const Stopwatch stopwatch(counters().dispatch_ns);
        structure = capture.graph.digest();
        if (auto program = find_live(structure, capture)) {
            return program;
        }
    }

    const std::scoped_lock one_at_a_time(compiling_);
    if (auto program = find_live(structure, capture)) {
        return program;
    }
    std::unique_lock lock(mutex_);
    explain_miss(structure, capture);
    history(structure).keep(capture.geometry);
    graph::History evidence = history(structure);
    lock.unlock();

    std::shared_ptr<Program> program = compiler_.obtain(capture, std::move(evidence), threads);

    lock.lock();
    if (live_.size() == max_programs) {
        live_.erase(
            std::ranges::min_element(live_, {}, [](const Live& live) { return live.program->last_use(); }));
    }
    live_.push_back({structure, program});
    return program;
}

std::shared_ptr<Program> Catalog::find_live(const Digest& structure, const graph::Capture& capture) {
    const std::scoped_lock lock(mutex_);
    for (const Live& live : live_) {
        if (live.structure == structure && live.program->broken_guard(capture) == nullptr) {
            ++counters().memory_hits;
            return live.program;
        }
    }
    return nullptr;
}

graph::History& Catalog::history(const Digest& structure) {
    if (seen_.size() == max_histories && !seen_.contains(structure)) {
        seen_.erase(
            std::ranges::min_element(seen_, {}, [](const auto& item) { return item.second.last_use; }));
    }
    Seen& seen = seen_[structure];
    seen.last_use = ++clock_;
    return seen.history;
}

void Catalog::explain_miss(const Digest& structure, const graph::Capture& capture) const {
    const auto newest = std::find_if(live_.rbegin(), live_.rend(),
                                     [&](const Live& live) { return live.structure == structure; });
    if (newest != live_.rend()) {
        log::info(
            "a guard fails, so this graph needs another program: {}",
            graph::explain(*newest->program->broken_guard(capture), capture.geometry, capture.bindings));
    }
}

}  // namespace ggml_openvino::runtime
