// Logits come from llama-perplexity. Embeddings and scores come from llama-server, since llama-embedding can
// garble what it prints.

#include "cli/model_outputs.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <optional>
#include <utility>

#include "base/error.h"
#include "cli/sample_text.h"
#include "cli/server.h"

namespace ggml_openvino::cli {
namespace {

/// Of llama.cpp's pooling types. Those above 0 make one vector of a text.
constexpr int rank_pooling = 4;

Words sentences() {
    Words found;
    for (std::string_view rest = sample_text; !rest.empty(); rest.remove_prefix(found.back().size() + 1)) {
        found.emplace_back(rest.substr(0, rest.find(". ") + 1));
    }
    return found;
}

Environment without_cache(const HostRun& run) {
    Environment environment = run.environment();
    // These programs would serve no other run.
    environment["GGML_OPENVINO_COMPILED_MODEL_CACHE_DIR"] = "off";
    environment.erase("GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY");
    return environment;
}

/// A model that turns out to predict no text gives its real kind, and no rows.
ModelOutputs predict(const Job& job, Words flags, bool with_plugin) {
    // The second half of the tokens is scored.
    const HostRun run(with_defaults(job, {"-c", "128", "-b", "128"}), "llama-perplexity");
    {
        // llama-perplexity wants twice its context.
        std::ofstream file(run / "text");
        for (int i = 0; i < 128; ++i) {
            file << sample_text;
        }
    }
    flags.insert(flags.end(), {"-f", run / "text", "--chunks", "1", "--kl-divergence-base", run / "logits"});
    Child child(run.command(flags), without_cache(run), run / "log");
    const int status = child.wait();
    ModelOutputs outputs{OutputKind::logits, {}, child.log()};
    if (const int pooling = logged_number(outputs.log, "pooling type"); pooling > 0) {
        return {pooling == rank_pooling ? OutputKind::scores : OutputKind::embeddings, {}, {}};
    }
    if (status != 0) {
        child.fail(fmt::format("ended with status {}:", status));
    }
    try {
        outputs.rows = parse_logits(read_file(run / "logits"));
    } catch (const Error&) {
        child.fail(
            "wrote no logits; check needs a -c of at most 8192, and --embeddings for an embedding model:");
    }
    if (is_constant(outputs.rows)) {
        return {OutputKind::embeddings, {}, {}};
    }
    outputs.counters = with_plugin ? run.counters(child) : Json();
    return outputs;
}

/// JSON has null for what is not finite.
double number(const Json& value) {
    return value.is_number() ? value.get<double>() : std::nan("");
}

Logits embed(Server& server) {
    Logits rows;
    // A model without pooling has a vector for each token.
    for (const std::string& sentence : sentences()) {
        const Json answer = server.ask("/embedding", {{"content", sentence}, {"embd_normalize", -1}});
        for (const Json& vector : answer.at(0).at("embedding")) {
            std::ranges::transform(vector, std::back_inserter(rows.emplace_back()), number);
        }
    }
    return rows;
}

Logits rerank(Server& server) {
    Logits rows;
    for (const char* query :
         {"How is the ice measured?", "When does the ferry run?", "What does a baker sell?"}) {
        const Json answer = server.ask("/rerank", {{"query", query}, {"documents", sentences()}});
        std::vector<double>& scores = rows.emplace_back(answer.at("results").size());
        for (const Json& result : answer.at("results")) {
            scores.at(result.at("index")) = number(result.at("relevance_score"));
        }
    }
    return rows;
}

ModelOutputs serve(const Job& job, OutputKind kind, const Words& flags, bool with_plugin) {
    const Words defaults{"-c", "512", "-np", "1",
                         kind == OutputKind::scores ? "--reranking" : "--embeddings"};
    const HostRun run(with_defaults(unlocked(job), defaults), "llama-server");
    Server server(run, without_cache(run), flags);
    Logits rows = kind == OutputKind::scores ? rerank(server) : embed(server);
    const Child& ended = server.stop();
    if (is_constant(rows)) {
        throw Error(
            "the model gives every text the same {}, so there is nothing to compare; look at --pooling",
            kind == OutputKind::scores ? "score" : "vector");
    }
    return {kind, std::move(rows), ended.log(), with_plugin ? run.counters(ended) : Json()};
}

/// What the flags say that the model gives. llama-perplexity would reject all of these.
std::optional<OutputKind> kind_asked_for(const Job& job) {
    const auto pooling = std::ranges::find_end(job.flags, Words{"--pooling"});
    const bool ranks = pooling.end() != job.flags.end() && *pooling.end() == "rank";
    if (ranks || asks_for_reranking(job)) {
        return OutputKind::scores;
    }
    if (!pooling.empty() || asks_for_embeddings(job)) {
        return OutputKind::embeddings;
    }
    return std::nullopt;
}

}  // namespace

ModelOutputs outputs_with_plugin(const Job& job) {
    if (const std::optional<OutputKind> kind = kind_asked_for(job)) {
        return serve(job, *kind, {}, true);
    }
    const ModelOutputs outputs = predict(job, {}, true);
    return outputs.kind == OutputKind::logits ? outputs : serve(job, outputs.kind, {}, true);
}

ModelOutputs outputs_of_cpu_backend(const Job& job, OutputKind kind, Words last_flags) {
    last_flags.insert(last_flags.end(), {"-dev", "none"});
    return kind == OutputKind::logits ? predict(job, last_flags, false) : serve(job, kind, last_flags, false);
}

}  // namespace ggml_openvino::cli
