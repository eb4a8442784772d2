// `warm`: a llama-server with the user's flags fills the cache, and a second one, which may not compile, has
// to answer requests that the first never saw.

#include <algorithm>
#include <cstdint>

#include "base/error.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/server.h"
#include "cli/workload.h"

namespace ggml_openvino::cli {
namespace {

constexpr std::uint32_t most_rounds = 4;
constexpr std::uint32_t seed_of_proof = most_rounds + 1;

/// Such a target has a program for each bucket of batch size and KV length.
bool has_static_shapes() {
    return std::ranges::any_of(settings().devices, [](const std::string& device) {
        return settings().target_for(device) == TargetKind::static_shapes;
    });
}

Workload workload_for(Server& server, const Job& job) {
    return {server, asks_for_embeddings(job) || asks_for_reranking(job), has_static_shapes()};
}

Environment with_cache_only(const HostRun& run, const std::string& value) {
    Environment environment = run.environment();
    environment["GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY"] = value;
    return environment;
}

/// Returns the plug-in's counters.
Json fill(const HostRun& run, const Job& job) {
    Server server(run, with_cache_only(run, "off"));
    Workload workload = workload_for(server, job);
    workload.send_plan();
    // Slots that are at different points of their requests make shapes that no plan foresees.
    for (std::uint32_t round = 1; round <= most_rounds; ++round) {
        log::info("mixed requests, round {}", round);
        const std::size_t logged = server.log().size();
        if (const auto [sent, failed] = workload.send_traffic(round); failed > 0) {
            server.stop().fail(fmt::format("failed {} of {} requests:", failed, sent));
        }
        if (server.log().find("model cache WROTE", logged) == std::string::npos) {
            break;
        }
    }
    return run.counters(server.stop());
}

void prove(const HostRun& run, const Job& job) {
    Server server(run, with_cache_only(run, "on"));
    const auto [sent, failed] = workload_for(server, job).send_traffic(seed_of_proof);
    const Child& ended = server.stop();
    if (failed > 0 && ended.log().find("COMPILED_MODEL_CACHE_ONLY forbids") != std::string::npos) {
        throw Error(
            "{} of {} new requests needed a program that the cache lacks. What was compiled is kept, but "
            "with these flags a server must be free to compile: leave "
            "GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY off, or use fewer slots (-np)",
            failed, sent);
    }
    if (failed > 0) {
        ended.fail(fmt::format("failed {} of {} requests:", failed, sent));
    }
    std::ignore = run.counters(ended);
}

}  // namespace

Report warm(const Job& job) {
    if (!settings().cache_dir) {
        throw Error("the model cache is off; set GGML_OPENVINO_COMPILED_MODEL_CACHE_DIR to a folder");
    }
    const HostRun run(unlocked(job), "llama-server");

    log::info("loading {}", job.model);
    const Json counters = fill(run, job);
    const int compiled = counters.at("compiles");
    const int found = counters.at("disk_hits");
    const std::string folder = *settings().cache_dir;
    if (const int stored = counters.at("disk_writes"); stored < compiled) {
        throw Error(
            "only {} of {} programs could be stored in {}; 'ggml-openvino doctor' looks at the folder, "
            "and GGML_OPENVINO_CACHE_MAX_SIZE caps it",
            stored, compiled, folder);
    }

    log::info("starting again, with compiling forbidden");
    prove(run, job);

    return {{{"model", job.model}, {"folder", folder}, {"compiled", compiled}, {"already_cached", found}},
            fmt::format("Compiled {} and found {} in {}\n", compiled, found, folder)};
}

}  // namespace ggml_openvino::cli
