// Reads programs from the disk cache, and compiles them into it.

#include "runtime/compiler.h"

#include <chrono>
#include <exception>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/status_line.h"
#include "base/text.h"
#include "graph/assumptions.h"
#include "graph/text.h"
#include "runtime/counters.h"
#include "runtime/diagnostics.h"
#include "runtime/model_label.h"

namespace ggml_openvino::runtime {
namespace {

/// Into the draft if it has room. Otherwise the draft is dropped.
Blob exported(const Exporter& exporter, std::unique_ptr<store::Draft>& draft) {
    if (draft) {
        try {
            return Blob::in_file(draft->file(), draft->blob_offset(), exporter);
        } catch (const std::exception& error) {
            log::debug("cannot export a program into the model cache: {}", one_line(error));
            draft.reset();
        }
    }
    return Blob::temporary(exporter);
}

}  // namespace

Compiler::Compiler(Target& target, const Settings& settings) : target_(target), settings_(settings) {
    if (settings.cache_dir) {
        store_.emplace(*settings.cache_dir, settings.cache_max_size);
    }
}

Compiler::Search Compiler::begin(const graph::Capture& capture, const ProgramKey& key,
                                 graph::ShapeProfile profile, int threads) const {
    Search search{capture,
                  key,
                  std::move(profile),
                  threads,
                  {target_.key_parts(capture.graph)},
                  "the disk cache is off",
                  {}};
    search.entry_key.parts.push_back({"graph", key.graph.hex()});
    if (key.weights) {
        search.entry_key.parts.push_back({"weights", key.weights->hex()});
    }
    target_.release_weights(capture);
    if (settings_.dump_cgraph) {
        dump_graph(capture, key.graph);
    }
    return search;
}

store::Lock Compiler::await_turn(const Search& search) const {
    if (settings_.cache_only) {
        log::info("model cache MISS {}", search.miss);
        store_->count({.misses = 1});
        throw Error(
            "the model cache has no program for this graph ({}), and GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY "
            "forbids compiling one; run once without that setting to fill the cache",
            search.miss);
    }
    // Compiling weights in takes far longer.
    return store_ ? store_->lock(search.entry_key, std::chrono::minutes(search.key.weights ? 20 : 2))
                  : store::Lock();
}

lower::Lowered Compiler::build(const Search& search, graph::Assumptions& assumptions) const {
    const graph::Capture& capture = search.capture;
    for (const graph::Node& node : capture.graph.nodes) {
        // Not every host asks before it sends a graph.
        const graph::Signature signature = graph::signature(capture.graph, node);
        if (const std::optional<std::string> reason = refusal(target_, signature)) {
            throw Error("cannot run {}: {}", graph::describe(signature), *reason);
        }
    }
    lower::Lowered lowered = target_.lower(capture, search.key, assumptions);
    if (settings_.dump_ir) {
        dump_model(lowered.model, search.key.graph);
    }
    return lowered;
}

bool Compiler::fits(Search& search, std::span<const std::byte> manifest) try {
    const graph::Capture& capture = search.capture;
    const Manifest decoded = Manifest::decode(manifest, capture.graph.tensors.size());
    const graph::Guard* guard = graph::first_broken(decoded.guards, capture.graph, capture.geometry);
    if (guard != nullptr) {
        search.miss = "a guard fails: " + graph::explain(*guard, capture.geometry, capture.bindings);
        for (const graph::Geometry& sample : decoded.samples) {
            search.profile.keep(sample);
        }
    }
    return guard == nullptr;
} catch (const Error&) {
    return true;  // So that `load` meets the fault too, and has the entry replaced.
}

std::shared_ptr<Program> Compiler::load(Search& search) const {
    if (!store_) {
        return nullptr;
    }
    const graph::Capture& capture = search.capture;
    const store::Lookup lookup =
        store_->find(search.entry_key, [&](auto manifest) { return fits(search, manifest); });
    if (!lookup.miss.empty()) {
        search.miss = lookup.miss;
    }
    search.rejected.clear();
    // Oldest first, so that a command keeps its program when a variant is added.
    for (const store::Entry& entry : std::ranges::reverse_view(lookup.entries)) {
        Manifest manifest;
        std::shared_ptr<Program> program;
        try {
            manifest = Manifest::decode(entry.manifest, capture.graph.tensors.size());
            program = std::make_shared<Program>(target_, capture.graph, manifest,
                                                Blob{entry.blob, entry.memory}, search.threads);
        } catch (const std::exception& error) {
            search.miss = fmt::format("{} fails to import: {}", entry.path.string(), one_line(error));
            search.rejected.emplace_back(entry).memory.reset();
            continue;
        }
        if (settings_.dump_ir) {
            // A blob holds OpenVINO's rewriting of the model. The same samples give the model again.
            graph::Assumptions assumptions(capture.graph, capture.geometry, manifest.samples);
            std::ignore = build(search, assumptions);
        }
        store_->mark_used(entry);
        store_->count({.hits = 1, .saved_ms = static_cast<std::uint64_t>(entry.compile_time.count())});
        ++counters().disk_hits;
        log::info("model cache HIT {}", entry.path.string());
        return program;
    }
    return nullptr;
}

std::shared_ptr<Program> Compiler::compile(Search& search, Progress progress) const {
    const graph::Capture& capture = search.capture;
    if (store_) {
        log::info("model cache MISS {}", search.miss);
    }
    const std::string model = model_label(capture);
    const std::string part = progress.parts > 1 ? fmt::format(" (part {} of {}: {})", progress.part,
                                                              progress.parts, graph::summarize(capture))
                                                : "";
    const DelayedStatus status(
        settings_, std::chrono::seconds(2),
        fmt::format("compiling {} for {}, which can take a while{}{}", model.empty() ? "a model" : model,
                    target_.device().name(), store_ ? "; the cache keeps the result" : "", part));
    const auto start = std::chrono::steady_clock::now();
    // Samples from disk may have pushed it out.
    search.profile.keep(capture.geometry);
    const auto samples = search.profile.samples();

    graph::Assumptions assumptions(capture.graph, capture.geometry, samples);
    lower::Lowered lowered = build(search, assumptions);
    const Manifest manifest{assumptions.guards(), lowered.interface, {samples.begin(), samples.end()}};
    const std::vector<std::byte> encoded = manifest.encode();
    store::Contents contents{graph::summarize(capture), {}, encoded, {}, model};

    Exporter exporter = target_.device().compile(std::move(lowered.model));
    std::unique_ptr<store::Draft> draft = store_ ? store_->begin(search.entry_key, contents) : nullptr;
    const Blob blob = exported(std::exchange(exporter, {}), draft);
    contents.blob = blob.bytes;
    contents.compile_time =
        std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
    ++counters().compiles;
    log::info("compiled {} in {} ms", contents.description, contents.compile_time.count());

    // Only a blob that has been seen to import is stored.
    auto program = std::make_shared<Program>(target_, capture.graph, manifest, blob, search.threads);
    if (store_) {
        keep(search, contents, std::move(draft));
        store_->count({.misses = 1});
    }
    return program;
}

void Compiler::keep(const Search& search, const store::Contents& contents,
                    std::unique_ptr<store::Draft> draft) const {
    const auto path = store_->write(search.entry_key, contents, std::move(draft));
    if (!path) {
        return;
    }
    ++counters().disk_writes;
    log::info("model cache WROTE {}", path->string());
    // An import also fails for a passing lack of memory, which OpenVINO does not tell from a bad blob. So an
    // entry goes only now that it has a replacement.
    for (const store::Entry& entry : search.rejected) {
        if (entry.path != *path) {
            store_->discard(entry);
        }
    }
}

}  // namespace ggml_openvino::runtime
