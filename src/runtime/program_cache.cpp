// Finds a live program by its key and guards, and evicts the least recently used to make room for a new one.

#include "runtime/program_cache.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/log.h"
#include "graph/text.h"
#include "runtime/counters.h"

namespace ggml_openvino::runtime {

void ProgramCache::attach() {
    const std::scoped_lock lock(mutex_);
    ++streams_;
}

void ProgramCache::detach() {
    const std::scoped_lock lock(mutex_);
    if (--streams_ == 0) {
        for (const Live& live : live_) {
            live.program->unload();
        }
    }
}

void ProgramCache::observe(const graph::Capture& capture) {
    const std::scoped_lock lock(mutex_);
    profile(capture).observe(capture.geometry);
}

std::shared_ptr<Program> ProgramCache::find(const graph::Capture& capture, int threads) {
    ProgramKey key;
    {
        const Stopwatch stopwatch(counters().dispatch_ns);
        key = target_.program_key(capture);
        if (auto program = find_live(key, capture)) {
            return program;
        }
    }

    const std::scoped_lock one_at_a_time(compiling_);
    if (auto program = find_live(key, capture)) {
        return program;
    }
    std::unique_lock lock(mutex_);
    explain_miss(key, capture);
    profile(capture).keep(capture.geometry);
    graph::ShapeProfile evidence = profile(capture);
    make_room(key, capture);
    lock.unlock();

    std::shared_ptr<Program> program = compiler_.obtain(capture, key, std::move(evidence), threads);

    lock.lock();
    live_.push_back({key, program});
    return program;
}

void ProgramCache::make_room(const ProgramKey& key, const graph::Capture& capture) {
    const auto retire_oldest = [&](const auto& may_go) {
        auto candidates = live_ | std::views::filter(may_go);
        const auto oldest = std::ranges::min_element(
            candidates, {}, [](const Live& live) { return live.program->last_use(); });
        if (oldest != candidates.end()) {
            live_.erase(oldest.base());
        }
    };
    // Splits with weights of their own cannot share a program, and a token needs them all. So the last
    // program of some weights may stay, except where drivers limit the count.
    const auto is_spare = [&](const Live& live) {
        const auto weights = [](const Live& other) { return other.key.weights; };
        return target_.limits_live_programs() || live.key.weights == key.weights ||
               std::ranges::count(live_, live.key.weights, weights) > 1;
    };
    if (live_.size() >= max_programs) {
        retire_oldest(is_spare);
    }
    if (!key.weights) {
        return;
    }
    // Each program has its own copy of its weights. The CPU's memory is everyone's.
    const std::size_t total = memory_().total;
    const std::size_t room = total / (target_.device().is_cpu() ? 2 : 1);
    const std::size_t needed = target_.weights_size(capture);
    const auto add_size = [](std::size_t sum, const Live& live) { return sum + live.program->size(); };
    while (!live_.empty() && std::accumulate(live_.begin(), live_.end(), needed, add_size) > room) {
        retire_oldest([](const Live&) { return true; });
    }
    // One that has run also holds its activations, and any copy that the plugin made. Only the device can
    // count those.
    std::multimap<std::chrono::steady_clock::time_point, Program*> spares;
    for (const Live& live : live_ | std::views::filter(is_spare)) {
        spares.emplace(live.program->last_use(), live.program.get());
    }
    for (auto spare = spares.begin(); spare != spares.end() && memory_().free < needed + total - room;
         ++spare) {
        spare->second->unload();
    }
}

std::shared_ptr<Program> ProgramCache::find_live(const ProgramKey& key, const graph::Capture& capture) {
    const std::scoped_lock lock(mutex_);
    for (const Live& live : live_) {
        if (live.key == key && live.program->broken_guard(capture) == nullptr) {
            ++counters().memory_hits;
            return live.program;
        }
    }
    return nullptr;
}

graph::ShapeProfile& ProgramCache::profile(const graph::Capture& capture) {
    const Digest key = target_.profile_key(capture);
    if (seen_.size() == max_profiles && !seen_.contains(key)) {
        seen_.erase(
            std::ranges::min_element(seen_, {}, [](const auto& item) { return item.second.last_use; }));
    }
    Seen& seen = seen_[key];
    seen.last_use = ++clock_;
    return seen.profile;
}

void ProgramCache::explain_miss(const ProgramKey& key, const graph::Capture& capture) const {
    const auto newest =
        std::find_if(live_.rbegin(), live_.rend(), [&](const Live& live) { return live.key == key; });
    if (newest != live_.rend()) {
        log::info(
            "a guard fails, so this graph needs another program: {}",
            graph::explain(*newest->program->broken_guard(capture), capture.geometry, capture.bindings));
    }
}

}  // namespace ggml_openvino::runtime
