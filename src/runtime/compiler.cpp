#include "runtime/compiler.h"

#include <chrono>
#include <new>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "graph/assumptions.h"
#include "graph/text.h"
#include "lower/lower.h"
#include "runtime/counters.h"
#include "runtime/diagnostics.h"

namespace ggml_openvino::runtime {

Compiler::Compiler(const Device& device, const Settings& settings) : device_(device), settings_(settings) {
    if (settings.cache_dir) {
        store_.emplace(*settings.cache_dir, settings.cache_max_size);
    }
}

std::shared_ptr<Program> Compiler::obtain(const graph::Capture& capture, graph::History history,
                                          int threads) const {
    Request request{capture, std::move(history), threads, {device_.key_parts()}, "the disk cache is off"};
    request.key.parts.push_back({"graph", capture.graph.digest().hex()});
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

    // Whoever held the lock may have written what we need.
    const store::Lock lock = store_->lock(request.key);
    const std::string miss = request.miss;
    if (auto program = load(request)) {
        return program;
    }
    log::info("model cache MISS {}", miss);
    return compile(request);
}

std::shared_ptr<Program> Compiler::load(Request& request) const {
    if (!store_) {
        return nullptr;
    }
    const graph::Capture& capture = request.capture;
    const store::Lookup lookup = store_->find(request.key);
    request.miss = lookup.miss;
    // Oldest first, so that a command keeps its program when a variant is added.
    for (const store::Entry& entry : std::ranges::reverse_view(lookup.entries)) {
        try {
            Manifest manifest = Manifest::decode(entry.manifest, capture.graph.tensors.size());
            if (const graph::Guard* guard =
                    graph::first_broken(manifest.guards, capture.graph, capture.geometry)) {
                request.miss = "a guard fails: " + graph::explain(*guard, capture.geometry, capture.bindings);
                for (const graph::Geometry& sample : manifest.samples) {
                    request.history.keep(sample);
                }
                continue;
            }
            if (settings_.dump_ir) {
                // A blob holds OpenVINO's rewriting of the model. The same samples give the model again.
                graph::Assumptions assumptions(capture.graph, capture.geometry, manifest.samples);
                dump_model(capture, lower::lower(capture.graph, assumptions).model);
            }
            auto program = std::make_shared<Program>(device_, capture.graph, std::move(manifest),
                                                     Blob{entry.blob, entry.memory}, request.threads);
            store_->mark_used(entry);
            ++counters().disk_hits;
            log::info("model cache HIT {}", entry.path.string());
            return program;
        } catch (const std::bad_alloc&) {
            throw;  // Not the entry's fault.
        } catch (const std::exception& error) {
            request.miss = fmt::format("{} fails to import: {}", entry.path.string(), one_line(error));
            // The cause may pass, so an entry goes only if a compile is going to replace it.
            if (!settings_.cache_only) {
                store_->discard(entry);
            }
        }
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
    const lower::Lowered lowered = lower::lower(capture.graph, assumptions);
    if (settings_.dump_ir) {
        dump_model(capture, lowered.model);
    }
    const Manifest manifest{
        assumptions.guards(), lowered.given, lowered.returned, {samples.begin(), samples.end()}};
    const Blob blob = device_.compile(lowered.model);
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
