#include "runtime/compiler.h"

#include <chrono>
#include <new>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "graph/assumptions.h"
#include "graph/text.h"
#include "runtime/arrays.h"
#include "runtime/counters.h"
#include "runtime/diagnostics.h"
#include "runtime/pages.h"

namespace ggml_openvino::runtime {

Compiler::Compiler(const Device& device, const Settings& settings) : device_(device), settings_(settings) {
    if (settings.cache_dir) {
        store_.emplace(*settings.cache_dir, settings.cache_max_size);
    }
}

std::shared_ptr<Program> Compiler::obtain(const graph::Capture& capture, const Identity& identity,
                                          graph::History history, int threads) const {
    Request request{
        capture, identity, std::move(history), threads, {device_.key_parts()}, "the disk cache is off"};
    request.key.parts.push_back({"graph", identity.graph.hex()});
    if (identity.weights) {
        request.key.parts.push_back({"weights", identity.weights->hex()});
    }
    release_weights(capture);
    if (settings_.dump_cgraph) {
        dump_graph(capture);
    }

    if (auto program = load(request)) {
        return program;
    }
    if (settings_.cache_only) {
        log::info("model cache MISS {}", request.miss);
        throw Error(
            "the model cache has no program for this graph ({}), and GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY "
            "forbids compiling one; run once without that setting to fill the cache",
            request.miss);
    }
    if (!store_) {
        return compile(request);
    }

    // Compiling weights in takes far longer.
    const store::Lock lock = store_->lock(request.key, std::chrono::minutes(identity.weights ? 20 : 2));
    // Whoever held the lock may have written what we need.
    const std::string miss = request.miss;
    if (auto program = load(request)) {
        return program;
    }
    log::info("model cache MISS {}", miss);
    return compile(request);
}

lower::Lowered Compiler::build(const Request& request, graph::Assumptions& assumptions) const {
    const graph::Capture& capture = request.capture;
    const auto weights = [&](graph::TensorId root) { return memory_of(root, capture).data(); };
    lower::Lowered lowered = lower::lower(capture.graph, assumptions,
                                          {device_.target(), device_.has_f16(), device_.has_fp4(), weights});
    // A mapped file can be overwritten, and its new bytes must not be stored under the old ones' key.
    if (!request.identity.still_fits(capture)) {
        throw Error("the model's file has changed since it was loaded; load it again");
    }
    release_weights(capture);
    if (settings_.dump_ir) {
        dump_model(capture, lowered.model);
    }
    return lowered;
}

void Compiler::release_weights(const graph::Capture& capture) const {
    if (device_.target() != Target::cpu) {
        release_pages(weights_of(capture));
    }
}

bool Compiler::fits(Request& request, std::span<const std::byte> manifest) try {
    const graph::Capture& capture = request.capture;
    const Manifest decoded = Manifest::decode(manifest, capture.graph.tensors.size());
    const graph::Guard* guard = graph::first_broken(decoded.guards, capture.graph, capture.geometry);
    if (guard != nullptr) {
        request.miss = "a guard fails: " + graph::explain(*guard, capture.geometry, capture.bindings);
        for (const graph::Geometry& sample : decoded.samples) {
            request.history.keep(sample);
        }
    }
    return guard == nullptr;
} catch (const Error&) {
    return true;  // So that `load` meets the fault too, and has the entry replaced.
}

std::shared_ptr<Program> Compiler::load(Request& request) const {
    if (!store_) {
        return nullptr;
    }
    const graph::Capture& capture = request.capture;
    const store::Lookup lookup =
        store_->find(request.key, [&](auto manifest) { return fits(request, manifest); });
    if (!lookup.miss.empty()) {
        request.miss = lookup.miss;
    }
    // Oldest first, so that a command keeps its program when a variant is added.
    for (const store::Entry& entry : std::ranges::reverse_view(lookup.entries)) {
        Manifest manifest;
        std::shared_ptr<Program> program;
        try {
            manifest = Manifest::decode(entry.manifest, capture.graph.tensors.size());
            program = std::make_shared<Program>(device_, capture.graph, manifest,
                                                Blob{entry.blob, entry.memory}, request.threads);
        } catch (const std::bad_alloc&) {
            throw;  // Not the entry's fault.
        } catch (const std::exception& error) {
            request.miss = fmt::format("{} fails to import: {}", entry.path.string(), one_line(error));
            // The cause may pass, so an entry goes only if a compile is going to replace it.
            if (!settings_.cache_only) {
                store_->discard(entry);
            }
            continue;
        }
        if (settings_.dump_ir) {
            // A blob holds OpenVINO's rewriting of the model. The same samples give the model again.
            graph::Assumptions assumptions(capture.graph, capture.geometry, manifest.samples);
            std::ignore = build(request, assumptions);
        }
        store_->mark_used(entry);
        ++counters().disk_hits;
        log::info("model cache HIT {}", entry.path.string());
        return program;
    }
    return nullptr;
}

std::shared_ptr<Program> Compiler::compile(Request& request) const {
    const graph::Capture& capture = request.capture;
    const auto start = std::chrono::steady_clock::now();
    // Samples from disk may have pushed it out.
    request.history.keep(capture.geometry);
    const auto samples = request.history.samples();

    graph::Assumptions assumptions(capture.graph, capture.geometry, samples);
    lower::Lowered lowered = build(request, assumptions);
    const Manifest manifest{assumptions.guards(), lowered.interface, {samples.begin(), samples.end()}};
    const Blob blob = device_.compile(std::move(lowered.model));
    const auto time =
        std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
    const std::string summary = graph::summarize(capture);
    ++counters().compiles;
    log::info("compiled {} in {} ms", summary, time.count());

    // Only a blob that has been seen to import is stored.
    auto program = std::make_shared<Program>(device_, capture.graph, manifest, blob, request.threads);
    if (store_) {
        if (const auto path = store_->write(request.key, {summary, time, manifest.encode(), blob.bytes})) {
            ++counters().disk_writes;
            log::info("model cache WROTE {}", path->string());
        }
    }
    return program;
}

}  // namespace ggml_openvino::runtime
