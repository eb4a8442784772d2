#include "runtime/catalog.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <ranges>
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
    const std::scoped_lock lock(mutex_);
    history(capture).observe(capture.geometry);
}

std::shared_ptr<Program> Catalog::find(const graph::Capture& capture, int threads) {
    Identity identity;
    {
        const Stopwatch stopwatch(counters().dispatch_ns);
        identity = Identity::of(capture, device_);
        if (auto program = find_live(identity, capture)) {
            return program;
        }
    }

    const std::scoped_lock one_at_a_time(compiling_);
    if (auto program = find_live(identity, capture)) {
        return program;
    }
    std::unique_lock lock(mutex_);
    explain_miss(identity, capture);
    history(capture).keep(capture.geometry);
    graph::History evidence = history(capture);
    make_room(identity, capture);
    lock.unlock();

    std::shared_ptr<Program> program = compiler_.obtain(capture, identity, std::move(evidence), threads);

    lock.lock();
    live_.push_back({identity, program});
    return program;
}

void Catalog::make_room(const Identity& identity, const graph::Capture& capture) {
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
        const auto weights = [](const Live& other) { return other.identity.weights; };
        return device_.target() == Target::static_shapes || live.identity.weights == identity.weights ||
               std::ranges::count(live_, live.identity.weights, weights) > 1;
    };
    if (live_.size() >= max_programs) {
        retire_oldest(is_spare);
    }
    if (!identity.weights) {
        return;
    }
    // Each program has its own copy of its weights. The CPU's memory is everyone's.
    const std::size_t total = memory_().total;
    const std::size_t room = total / (device_.is_cpu() ? 2 : 1);
    std::size_t needed = 0;
    for (const Region weight : weights_of(capture)) {
        needed += weight.size() + weight.size() / 3;
    }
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
        spare->second->rest();
    }
}

std::shared_ptr<Program> Catalog::find_live(const Identity& identity, const graph::Capture& capture) {
    const std::scoped_lock lock(mutex_);
    for (const Live& live : live_) {
        if (live.identity == identity && live.program->broken_guard(capture) == nullptr) {
            ++counters().memory_hits;
            return live.program;
        }
    }
    return nullptr;
}

graph::History& Catalog::history(const graph::Capture& capture) {
    const Digest kin = kin_of(capture, device_.target());
    if (seen_.size() == max_histories && !seen_.contains(kin)) {
        seen_.erase(
            std::ranges::min_element(seen_, {}, [](const auto& item) { return item.second.last_use; }));
    }
    Seen& seen = seen_[kin];
    seen.last_use = ++clock_;
    return seen.history;
}

void Catalog::explain_miss(const Identity& identity, const graph::Capture& capture) const {
    const auto newest = std::find_if(live_.rbegin(), live_.rend(),
                                     [&](const Live& live) { return live.identity == identity; });
    if (newest != live_.rend()) {
        log::info(
            "a guard fails, so this graph needs another program: {}",
            graph::explain(*newest->program->broken_guard(capture), capture.geometry, capture.bindings));
    }
}

}  // namespace ggml_openvino::runtime
