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

ProgramCache::ProgramCache(Target& target, const Settings& settings, Gauge memory)
    : target_(target), memory_(std::move(memory)), compiler_(target, settings) {
    target_.on_weights_freed([this](const Digest& weights) { drop_programs_of(weights); });
}

void ProgramCache::drop_programs_of(const Digest& weights) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(live_, [&](const Live& live) { return live.key.weights == weights; });
}

void ProgramCache::attach() {
    const std::scoped_lock lock(mutex_);
    ++streams_;
}

void ProgramCache::detach() {
    const std::scoped_lock lock(mutex_);
    if (--streams_ == 0) {
        most_splits_ = 1;
        for (const Live& live : live_) {
            live.program->unload();
        }
    }
}

void ProgramCache::observe(const graph::Capture& capture) {
    const std::scoped_lock lock(mutex_);
    profile(capture).observe(capture.geometry);
}

std::shared_ptr<Program> ProgramCache::find(const graph::Capture& capture, int threads,
                                            const Siblings& siblings, ProgramSource* source,
                                            Progress progress) try {
    const auto from = [source](ProgramSource place, std::shared_ptr<Program> program) {
        if (source != nullptr) {
            *source = place;
        }
        return program;
    };
    ProgramKey key;
    {
        const Stopwatch stopwatch(counters().dispatch_ns);
        key = target_.program_key(capture);
        if (auto program = find_live(key, capture)) {
            return from(ProgramSource::memory, program);
        }
    }

    std::unique_lock lock(mutex_);
    explain_miss(key, capture);
    profile(capture).keep(capture.geometry);
    graph::ShapeProfile evidence = profile(capture);
    make_room(key, capture, siblings);
    lock.unlock();

    Compiler::Search search = compiler_.begin(capture, key, std::move(evidence), threads);
    if (auto program = find_stored(search)) {
        return from(ProgramSource::disk, program);
    }
    // This may take minutes, so no mutex is held.
    const store::Lock turn = compiler_.await_turn(search);
    const std::scoped_lock one_at_a_time(compiling_);
    // Whoever came before may have made what we need.
    if (auto program = find_stored(search)) {
        return from(ProgramSource::disk, program);
    }
    return from(ProgramSource::compiler, add(key, compiler_.compile(search, progress)));
} catch (const LowerAgain&) {
    return find(capture, threads, siblings, source, progress);
}

std::shared_ptr<Program> ProgramCache::find_stored(Compiler::Search& search) {
    const std::scoped_lock one_at_a_time(loading_);
    if (auto program = find_live(search.key, search.capture)) {
        return program;
    }
    const std::shared_ptr<Program> program = compiler_.load(search);
    return program ? add(search.key, program) : nullptr;
}

std::shared_ptr<Program> ProgramCache::add(const ProgramKey& key, std::shared_ptr<Program> program) {
    const std::scoped_lock lock(mutex_);
    live_.push_back({key, std::move(program)});
    return live_.back().program;
}

void ProgramCache::make_room(const ProgramKey& key, const graph::Capture& capture, const Siblings& siblings) {
    const auto retire_oldest = [&](const auto& may_go) {
        auto candidates = live_ | std::views::filter(may_go);
        const auto oldest = std::ranges::min_element(
            candidates, {}, [](const Live& live) { return live.program->last_use(); });
        const bool found = oldest != candidates.end();
        if (found) {
            live_.erase(oldest.base());
        }
        return found;
    };
    const auto is_no_sibling = [&](const Live& live) {
        return std::ranges::find(siblings, live.program, &std::weak_ptr<Program>::lock) == siblings.end();
    };
    // Some hosts do not tell which splits belong together. But those with weights of their own cannot share a
    // program, so the last program of some weights stays too.
    const auto is_spare = [&](const Live& live) {
        const auto weights = [](const Live& other) { return other.key.weights; };
        return is_no_sibling(live) &&
               (live.key.weights == key.weights || std::ranges::count(live_, live.key.weights, weights) > 1);
    };
    most_splits_ = std::max(most_splits_, siblings.size() + 1);
    const std::size_t limit = std::min(max_programs * most_splits_, target_.max_live_programs());
    while (live_.size() >= limit && retire_oldest(is_spare)) {
    }
    if (live_.size() >= target_.max_live_programs()) {
        retire_oldest([](const Live&) { return true; });
    }
    if (!key.weights) {
        return;
    }
    // Each program has its own copy of its weights. The CPU's memory is everyone's.
    const std::size_t total = memory_().total;
    const std::size_t room = total / (target_.device().is_cpu() ? 2 : 1);
    const std::size_t needed = target_.weights_size(capture);
    const auto add_size = [](std::size_t sum, const Live& live) { return sum + live.program->size(); };
    while (std::accumulate(live_.begin(), live_.end(), needed, add_size) > room &&
           retire_oldest(is_no_sibling)) {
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
    // None is broken if another thread has just added the program.
    if (const graph::Guard* guard =
            newest != live_.rend() ? newest->program->broken_guard(capture) : nullptr) {
        log::info("a guard fails, so this graph needs another program: {}",
                  graph::explain(*guard, capture.geometry, capture.bindings));
    }
}

}  // namespace ggml_openvino::runtime
